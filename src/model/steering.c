#include "model/steering.h"

const char *lag_verdict_name(enum lag_lead_verdict verdict)
{
    static const char *const names[LAG_LEAD_VERDICT_COUNT] = {"searching",   "explained", "located",
                                                              "over budget", "narrowed",  "faded"};

    return names[verdict];
}

size_t lag_count_switchable(const struct lag_search_space *space)
{
    size_t count = 0;

    lag_for_each (own, &space->switches)
        count += !own->is_skeleton;
    return count;
}

uint64_t lag_count_recorded(const struct lag_search_space *space)
{
    uint64_t count = 0;

    lag_for_each (own, &space->switches)
        count += lag_is_recorded(own) ? own->count : 0;
    return count;
}

double lag_rate_of(const struct lag_search_space *space, uint64_t spans)
{
    return space->length > 0 ? (double)spans / lag_seconds(space->length) : 0;
}

static int compare_leads(const void *a, const void *b, void *context)
{
    const struct lag_lead *left = &((const struct lag_lead *)context)[*(const uint32_t *)a];
    const struct lag_lead *right = &((const struct lag_lead *)context)[*(const uint32_t *)b];

    return LAG_COMPARE(right->variance * (double)right->requests,
                       left->variance * (double)left->requests)
               ?: LAG_COMPARE(left, right);
}

void lag_rank_leads(const struct lag_steering *steering, lag_indexes *ret)
{
    for (uint32_t i = 0; i < steering->leads.count; i++) {
        if (lag_is_open_lead(&steering->leads.items[i]))
            lag_push(ret, i);
    }
    lag_sort(ret, compare_leads, steering->leads.items);
}

void lag_steering_deinit(struct lag_steering *steering)
{
    struct lag_search_space *space = &steering->space;

    lag_for_each (lead, &steering->leads) {
        free(lead->tried.items);
        lag_correlate_deinit(&lead->correlate);
    }
    lag_for_each (context, &space->contexts)
        free(context->children.items);
    free(steering->leads.items);
    free(steering->rounds.items);
    free(space->switches.items);
    free(space->contexts.items);
    lag_map_deinit(&steering->prober_of);
    lag_map_deinit(&space->context_of);
    lag_strings_deinit(&space->labels);
}
