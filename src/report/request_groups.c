#include "report/json.h"
#include "report/requests.h"

enum {
    INDENT = 9,
    MOST_VISITS_SHOWN = 12,
};

/* To be freed. */
static char *name_group(const struct lag_requests *requests, enum lag_request_grouping grouping,
                        const struct lag_request_group *group)
{
    if (grouping == LAG_GROUPING_SIGNATURE)
        return lag_duplicate(lag_say_signature(group->key).text);
    return lag_duplicate(grouping == LAG_GROUPING_NODE
                             ? lag_node_name(requests, group->key)
                             : lag_string(&requests->strings, group->key));
}

/* As "Cart:17 > Cart:21". To be freed. */
static char *spell_sequence(const struct lag_requests *requests, const struct lag_visit *visit)
{
    lag_buffer text = {0};

    for (uint32_t i = 0; i < visit->member_count; i++) {
        uint32_t site = lag_visit_record(requests, visit, i)->site;
        LAG_AUTO_FREE char *label = lag_site_label(requests->program, site);

        if (!i || site != lag_visit_record(requests, visit, i - 1)->site)
            lag_append_format(&text, "%s%s", i ? " > " : "", label);
    }
    return lag_buffer_take(&text);
}

static void write_sequences(struct lag_output *output, const struct lag_request_view *view,
                            const struct lag_request *example)
{
    for (uint32_t i = 0; i < example->visit_count && (view->json || i < MOST_VISITS_SHOWN); i++) {
        LAG_AUTO_FREE char *sequence =
            spell_sequence(view->requests, &lag_visits_of(view->requests, example)[i]);

        if (view->json) {
            lag_json_string(output, NULL, sequence);
            continue;
        }
        lag_put_blanks(output, INDENT);
        lag_put_wrapped(output, lag_text_of(sequence), INDENT, INDENT + 2);
    }
}

static void write_group_json(struct lag_output *output, const struct lag_request_view *view,
                             enum lag_request_grouping grouping,
                             const struct lag_request_group *group)
{
    LAG_AUTO_FREE char *name = name_group(view->requests, grouping, group);

    lag_json_open(output, NULL, '{');
    lag_json_string(output, lag_grouping_name(grouping), name);
    lag_json_count(output, "requests", group->count);
    lag_json_seconds(output, "mean_s", group->total / (lag_time)group->count);
    lag_json_seconds(output, "p50_s", group->median);
    lag_json_seconds(output, "p99_s", group->p99);
    lag_json_seconds(output, "max_s", group->longest);
    lag_json_count(output, "slowest", group->slowest + 1ULL);
    if (grouping == LAG_GROUPING_SIGNATURE) {
        lag_json_open(output, "sequences", '[');
        write_sequences(output, view, &view->requests->list.items[group->slowest]);
        lag_json_close(output, ']');
    }
    lag_json_end_item(output);
}

static void write_group(struct lag_output *output, const struct lag_request_view *view,
                        enum lag_request_grouping grouping, const struct lag_request_group *group)
{
    LAG_AUTO_FREE char *name = name_group(view->requests, grouping, group);

    lag_put(output, "%8s  %8s  %8s  %8s  %7u  ", lag_say_count(group->count).text,
            lag_say_duration(group->median).text, lag_say_duration(group->p99).text,
            lag_say_duration(group->longest).text, group->slowest + 1);
    lag_put_name(output, name);
    lag_end_line(output);
    if (grouping == LAG_GROUPING_SIGNATURE)
        write_sequences(output, view, &view->requests->list.items[group->slowest]);
}

void lag_write_request_groups(struct lag_output *output, const struct lag_request_view *view,
                              enum lag_request_grouping grouping, const lag_request_groups *groups)
{
    static const char *const headings[] = {"TYPE", "NODE", "SIGNATURE"};

    if (!view->json) {
        lag_set_style(output, LAG_STYLE_DIM);
        lag_put(output, "REQUESTS       P50       P99       MAX  SLOWEST  %s", headings[grouping]);
        lag_set_style(output, LAG_STYLE_PLAIN);
        lag_end_line(output);
    }
    for (size_t i = 0; i < groups->count && i < view->most; i++)
        (view->json ? write_group_json : write_group)(output, view, grouping, &groups->items[i]);
    if (!view->json && groups->count > view->most)
        lag_put(output, "%zu more with less time in all; --top shows them.\n",
                groups->count - view->most);
}
