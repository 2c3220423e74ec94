/* The figures of a run, which count all its spans, also those that the page has no room for. */
#include "report/page/excerpt.h"

enum {
    MOST_CALLS = 300,
    MOST_FRAMES = 4000,
    PARTS_OF_A_FLAME = 2000,
};

static void put_spread(struct lag_output *output, const char *key, const struct lag_spread *spread)
{
    lag_json_open(output, key, '[');
    if (spread->count) {
        lag_json_count(output, NULL, spread->count);
        lag_page_put_duration(output, NULL, (double)spread->lower_quartile);
        lag_page_put_duration(output, NULL, (double)spread->median);
        lag_page_put_duration(output, NULL, (double)spread->upper_quartile);
        lag_page_put_duration(output, NULL, (double)spread->p99);
        lag_page_put_duration(output, NULL, (double)spread->greatest);
        lag_json_count(output, NULL, spread->slowest);
    }
    lag_json_close(output, ']');
}

static char *node_name(const struct lag_run *run, const struct lag_node_latency *node)
{
    if (node->worker != LAG_NONE)
        return lag_duplicate(run->spans.name[node->worker]);

    uint32_t host = run->tagging.emitters.items[run->traced.items[node->example].emitter].host;
    if (host == LAG_NONE)
        return lag_duplicate(lag_span_service(run, node->example));
    return lag_format("%s on %s", lag_span_service(run, node->example),
                      lag_string(&run->tagging.words, host));
}

static void put_nodes(struct lag_output *output, const struct lag_run *run,
                      const struct lag_latencies *latencies)
{
    lag_json_open(output, "nodes", '[');
    lag_for_each (node, &latencies->nodes) {
        LAG_AUTO_FREE char *name = node_name(run, node);

        lag_json_open(output, NULL, '{');
        lag_json_string(output, "name", name);
        put_spread(output, "spread", &node->spread);
        lag_json_close(output, '}');
    }
    lag_json_close(output, ']');
}

static void write_latencies(struct lag_excerpt *excerpt, const struct lag_latencies *latencies)
{
    const struct lag_run *run = excerpt->run;
    struct lag_output *output = &excerpt->page->parts[LAG_PART_LATENCIES];
    LAG_AUTO_FREE char *name =
        lag_kind_label(run, latencies->spans.items[0], excerpt->overview->operations > 1);

    lag_json_open(output, NULL, '{');
    lag_json_count(output, "run", excerpt->page->runs.kept);
    lag_json_string(output, "name", name);
    lag_page_put_duration(output, "total", latencies->total);
    lag_json_count(output, "failed", latencies->failed);
    put_spread(output, "spread", &latencies->spread);

    lag_json_open(output, "buckets", '[');
    for (size_t i = 0; i < LAG_TIME_BUCKETS; i++)
        put_spread(output, NULL, &latencies->buckets[i]);
    lag_json_close(output, ']');

    lag_json_number(output, "floor", (double)latencies->floor / LAG_MICROSECOND);
    lag_json_open(output, "bins", '[');
    for (size_t i = 0; i < LAG_HISTOGRAM_BINS; i++)
        lag_json_count(output, NULL, latencies->bins[i]);
    lag_json_close(output, ']');
    put_nodes(output, run, latencies);
    lag_json_end_item(output);
}

static void write_call(struct lag_excerpt *excerpt, const struct lag_service_call *call)
{
    const struct lag_strings *words = &excerpt->run->tagging.words;
    struct lag_output *output = lag_excerpt_begin_row(excerpt, LAG_PART_CALLS);

    lag_page_put_string(excerpt->page, output, NULL,
                        call->caller == LAG_NONE ? NULL : lag_string(words, call->caller));
    lag_page_put_string(excerpt->page, output, NULL, lag_string(words, call->callee));
    lag_json_count(output, NULL, call->count);
    lag_json_count(output, NULL, call->failed);
    lag_page_put_duration(output, NULL, call->total);
    lag_page_put_duration(output, NULL, call->critical);
    lag_page_end_row(output);
}

static char *label_of(const struct lag_run *run, const struct lag_frame *frame)
{
    if (run->traced.count)
        return lag_operation_label(run, frame->example);
    if (frame->spans == 1)
        return lag_duplicate(run->spans.name[frame->example]);
    return lag_duplicate(
        lag_say_amount(frame->spans, lag_span_type_name(run, frame->example)).text);
}

/* Frames too thin to see are left out, and so are those of requests that have no chart. */
static void write_frames(struct lag_excerpt *excerpt)
{
    const struct lag_run *run = excerpt->run;
    const lag_frames *frames = &excerpt->overview->frames;
    LAG_AUTO_FREE uint32_t *root_of = lag_new_indexes(frames->count);
    size_t written = 0;

    for (uint32_t i = 0;
         i < frames->count && written < MOST_FRAMES && lag_excerpt_has_room(excerpt); i++) {
        const struct lag_frame *frame = &frames->items[i];

        root_of[i] = frame->caller == LAG_NONE ? i : root_of[frame->caller];

        const struct lag_frame *root = &frames->items[root_of[i]];
        if (frame->total * PARTS_OF_A_FLAME <= root->total ||
            (run->traced.count && excerpt->group[root->example] == LAG_NONE))
            continue;

        LAG_AUTO_FREE char *label = label_of(run, frame);
        struct lag_output *output = lag_excerpt_begin_row(excerpt, LAG_PART_FRAMES);
        lag_json_count(output, NULL, i);
        lag_page_put_index(output, NULL, frame->caller);
        lag_page_put_string(excerpt->page, output, NULL, label);
        lag_page_put_index(output, NULL, excerpt->group[frame->example]);
        lag_page_put_duration(output, NULL, frame->self);
        lag_page_put_duration(output, NULL, frame->total);
        lag_page_end_row(output);
        written++;
    }
}

void lag_write_overview(struct lag_excerpt *excerpt)
{
    const struct lag_overview *overview = excerpt->overview;
    size_t limit = excerpt->limit;

    /* A run that is there for its findings gets its first chart even past the limit. */
    excerpt->limit -= (limit - LAG_MIN(lag_page_size(excerpt->page), limit)) / 2;
    for (size_t i = 0; i < overview->latencies.count && (!i || lag_excerpt_has_room(excerpt)); i++)
        write_latencies(excerpt, &overview->latencies.items[i]);
    for (size_t i = 0; i < overview->calls.count && i < MOST_CALLS && lag_excerpt_has_room(excerpt);
         i++)
        write_call(excerpt, &overview->calls.items[i]);
    write_frames(excerpt);
    excerpt->limit = limit;
}
