#include "report/requests.h"

#include "report/json.h"
#include "report/program.h"

enum {
    MOST_NODES_IN_A_LINE = 6,
};

static const char *string_of(const struct lag_requests *requests, uint32_t string)
{
    return string == LAG_NONE ? NULL : lag_string(&requests->strings, string);
}

static void write_request_json(struct lag_output *output, const struct lag_request_view *view,
                               uint32_t index)
{
    const struct lag_requests *requests = view->requests;
    const struct lag_request *request = &requests->list.items[index];
    LAG_AUTO_VECTOR lag_stays stays = {0};

    lag_json_open(output, NULL, '{');
    lag_json_count(output, "request", index + 1ULL);
    lag_json_string(output, "type", string_of(requests, request->type));
    lag_json_string(output, "key", string_of(requests, request->key));
    lag_json_instant(output, "start", request->start);
    lag_json_instant(output, "end", request->end);
    lag_json_seconds(output, "duration_s", request->end - request->start);
    lag_json_count(output, "records", request->record_count);
    lag_json_word(output, "signature", lag_say_signature(request->signature).text);
    lag_json_open(output, "nodes", '[');
    lag_list_stays(requests, request, &stays);
    lag_for_each (stay, &stays) {
        lag_json_open(output, NULL, '{');
        lag_json_string(output, "node", lag_node_name(requests, stay->node));
        lag_json_instant(output, "start", stay->start);
        lag_json_seconds(output, "duration_s", stay->end - stay->start);
        lag_json_close(output, '}');
    }
    lag_json_close(output, ']');
    lag_json_place(output, view->sources,
                   lag_visit_record(requests, lag_visits_of(requests, request), 0)->place);
    lag_json_end_item(output);
}

static void append_stays(lag_buffer *into, const struct lag_requests *requests,
                         const struct lag_request *request)
{
    LAG_AUTO_VECTOR lag_stays stays = {0};

    lag_list_stays(requests, request, &stays);
    for (size_t i = 0; i < stays.count && i < MOST_NODES_IN_A_LINE; i++)
        lag_append_format(into, "%s%s %s", i ? ", " : "",
                          lag_node_name(requests, stays.items[i].node),
                          lag_say_duration(stays.items[i].end - stays.items[i].start).text);
    if (stays.count > MOST_NODES_IN_A_LINE)
        lag_append_format(into, " and %zu more", stays.count - MOST_NODES_IN_A_LINE);
}

static void write_request(struct lag_output *output, const struct lag_requests *requests,
                          uint32_t index)
{
    const struct lag_request *request = &requests->list.items[index];
    LAG_AUTO_VECTOR lag_buffer text = {0};

    lag_put(output, "%7u  %-12s  %8s  %-9s  ", index + 1, lag_say_time_of_day(request->start).text,
            lag_say_duration(request->end - request->start).text,
            lag_say_signature(request->signature).text);
    lag_append_format(&text, "%s: ", string_of(requests, request->type));
    append_stays(&text, requests, request);
    lag_put_safe(output, lag_buffer_text(&text), SIZE_MAX);
    lag_end_line(output);
}

static int compare_by_duration(const void *a, const void *b, void *context)
{
    const struct lag_request *list = context;
    const struct lag_request *left = &list[*(const uint32_t *)a];
    const struct lag_request *right = &list[*(const uint32_t *)b];

    return LAG_COMPARE(right->end - right->start, left->end - left->start)
               ?: LAG_COMPARE(left, right);
}

void lag_write_requests(struct lag_output *output, const struct lag_request_view *view)
{
    const struct lag_requests *requests = view->requests;
    LAG_AUTO_VECTOR lag_indexes order = {0};

    for (uint32_t i = 0; i < requests->list.count; i++)
        lag_push(&order, i);
    if (!view->json || view->most < order.count)
        lag_sort(&order, compare_by_duration, requests->list.items);
    if (!view->json) {
        lag_set_style(output, LAG_STYLE_DIM);
        lag_put(output, "REQUEST  START         DURATION  SIGNATURE  TYPE: TIME ON EACH NODE");
        lag_set_style(output, LAG_STYLE_PLAIN);
        lag_end_line(output);
    }

    for (size_t i = 0; i < order.count && i < view->most && !output->error; i++) {
        if (view->json)
            write_request_json(output, view, order.items[i]);
        else
            write_request(output, requests, order.items[i]);
    }
    if (!view->json && order.count > view->most)
        lag_put(output, "%s not shown; --top shows more.\n",
                lag_say_amount(order.count - view->most, "shorter request").text);
}

void lag_write_request_footing(struct lag_output *output, const struct lag_requests *requests,
                               uint32_t index)
{
    const struct lag_request *request = &requests->list.items[index];
    LAG_AUTO_VECTOR lag_buffer text = {0};

    if (request->key != LAG_NONE)
        lag_append_format(&text, "Known by %s. ", string_of(requests, request->key));
    lag_append_format(&text, "Signature %s. On ", lag_say_signature(request->signature).text);
    append_stays(&text, requests, request);
    lag_append_char(&text, '.');
    lag_end_line(output);
    lag_put_wrapped(output, lag_buffer_text(&text), 0, 0);
}

void lag_json_placing(struct lag_output *output, const struct lag_requests *requests,
                      const struct lag_placed_record *record)
{
    lag_json_site(output, requests->program, record ? record->site : LAG_NONE);
    if (record && record->request != LAG_NONE)
        lag_json_count(output, "request", record->request + 1ULL);
    else
        lag_json_word(output, "request", NULL);
    lag_json_word(output, "basis", record ? lag_join_name(record->join) : NULL);
}

char *lag_label_with_site(const struct lag_places *places, const struct lag_requests *requests,
                          struct lag_place place)
{
    const struct lag_placed_record *record = lag_record_at(requests, place);

    if (!record || record->site == LAG_NONE)
        return lag_place_label(places, place);

    LAG_AUTO_FREE char *label = lag_place_label(places, place);
    LAG_AUTO_FREE char *site = lag_site_label(requests->program, record->site);
    return lag_format("%s %s", label, site);
}

static void write_placed_record(struct lag_output *output, const struct lag_requests *requests,
                                const struct lag_places *places,
                                const struct lag_placed_record *record)
{
    LAG_AUTO_FREE char *label = lag_label_with_site(places, requests, record->place);

    lag_put_name(output, label);
    if (record->site == LAG_NONE)
        lag_put(output, " fits no statement");
    if (record->request != LAG_NONE)
        lag_put(output, "  request %u (%s)", record->request + 1, lag_join_name(record->join));
    lag_end_line(output);
}

void lag_write_placed_records(struct lag_output *output, const struct lag_request_view *view)
{
    const struct lag_requests *requests = view->requests;
    struct lag_places places = lag_places_of(view->sources);

    for (size_t i = 0; i < requests->records.count && i < view->most && !output->error; i++) {
        const struct lag_placed_record *record = &requests->records.items[i];

        if (!view->json) {
            write_placed_record(output, requests, &places, record);
            continue;
        }
        lag_json_open(output, NULL, '{');
        lag_json_place(output, view->sources, record->place);
        lag_json_placing(output, requests, record);
        lag_json_flag(output, "by_text", record->is_by_text);
        lag_json_end_item(output);
    }
}
