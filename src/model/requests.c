#include "model/requests.h"

#include <stdio.h>

void lag_requests_deinit(struct lag_requests *requests)
{
    lag_strings_deinit(&requests->strings);
    free(requests->nodes.items);
    free(requests->threads.items);
    free(requests->records.items);
    free(requests->members.items);
    free(requests->visits.items);
    free(requests->list.items);
    *requests = (struct lag_requests){0};
}

static int compare_with_record(const void *place, const void *record)
{
    return lag_place_compare(*(const struct lag_place *)place,
                             ((const struct lag_placed_record *)record)->place);
}

const struct lag_placed_record *lag_record_at(const struct lag_requests *requests,
                                              struct lag_place place)
{
    if (!requests->records.count)
        return NULL;
    return bsearch(&place, requests->records.items, requests->records.count,
                   sizeof(*requests->records.items), compare_with_record);
}

char *lag_visit_label(const struct lag_requests *requests, const struct lag_visit *visit)
{
    return visit->routine == LAG_NONE
               ? lag_site_label(requests->program, lag_visit_record(requests, visit, 0)->site)
               : lag_routine_label(requests->program, visit->routine);
}

void lag_list_stays(const struct lag_requests *requests, const struct lag_request *request,
                    lag_stays *ret)
{
    const struct lag_visit *visits = lag_visits_of(requests, request);

    ret->count = 0;
    for (uint32_t i = 0; i < request->visit_count; i++) {
        size_t at = 0;

        while (at < ret->count && ret->items[at].node != visits[i].node)
            at++;
        if (at == ret->count)
            lag_push(ret, (struct lag_stay){visits[i].node, visits[i].start, visits[i].end});
        ret->items[at].end = LAG_MAX(ret->items[at].end, visits[i].end);
    }
}

struct lag_phrase lag_say_signature(uint32_t signature)
{
    struct lag_phrase phrase;

    (void)snprintf(phrase.text, sizeof(phrase.text), "%08x", signature);
    return phrase;
}

const char *lag_join_name(enum lag_join join)
{
    static const char *const names[] = {NULL, "id", "alias", "order", "between", "hand-off"};

    return names[join];
}

const char *lag_grouping_name(enum lag_request_grouping grouping)
{
    static const char *const names[] = {"type", "node", "signature"};

    return names[grouping];
}
