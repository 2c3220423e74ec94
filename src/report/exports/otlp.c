#include "base/hash.h"
#include "report/exports/exports.h"
#include "report/json.h"

enum {
    MOST_SPANS_IN_A_LINE = 500,
    STATUS_ERROR = 2,
};

struct writer {
    struct lag_export *export;
    struct lag_output *output;
    const struct lag_run *run;
    uint32_t *root_of;
    struct lag_map orphan_of;
    lag_buffer text;
};

static void open_attribute(struct writer *writer, const char *key)
{
    lag_json_open(writer->output, NULL, '{');
    lag_json_text(writer->output, "key", lag_text_of(key));
    lag_json_open(writer->output, "value", '{');
}

static void close_attribute(struct writer *writer)
{
    lag_json_close(writer->output, '}');
    lag_json_close(writer->output, '}');
}

static void write_attribute(struct writer *writer, const char *key, const char *value)
{
    open_attribute(writer, key);
    lag_json_text(writer->output, "stringValue", lag_text_of(value));
    close_attribute(writer);
}

static bool is_integer(struct lag_text digits)
{
    const struct lag_text greatest = lag_text_of("9223372036854775807");

    return lag_text_all(digits, lag_is_digit) &&
           (LAG_COMPARE(digits.size, greatest.size) ?: lag_text_compare(digits, greatest)) <= 0;
}

/* Protobuf's JSON takes any number as a string, which keeps all its digits. */
static void write_tags(struct writer *writer, struct lag_tag_range range)
{
    const struct lag_tagging *tagging = &writer->run->tagging;

    for (uint32_t i = 0; i < range.count; i++) {
        struct lag_tag tag = tagging->tags.items[range.first + i];

        if (strcmp(lag_string(&tagging->words, tag.key), LAG_STATUS_MESSAGE_KEY) == 0)
            continue;
        writer->text.count = 0;
        lag_append_tag_value(&writer->text, tagging, tag);

        struct lag_text value = lag_buffer_text(&writer->text);
        struct lag_text digits = lag_text_skip(value, lag_text_starts_with(value, "-"));
        const char *number_key = is_integer(digits) ? "intValue" : "doubleValue";

        open_attribute(writer, lag_string(&tagging->words, tag.key));
        lag_json_text(writer->output, tag.form == LAG_TAG_TEXT ? "stringValue" : number_key, value);
        close_attribute(writer);
    }
}

static void open_resource(struct writer *writer, uint32_t span)
{
    const struct lag_run *run = writer->run;
    struct lag_tag_range tags = {0};

    if (span < run->traced.count)
        tags = run->tagging.emitters.items[run->traced.items[span].emitter].tags;

    lag_json_open(writer->output, NULL, '{');
    lag_json_open(writer->output, "resourceSpans", '[');
    lag_json_open(writer->output, NULL, '{');
    lag_json_open(writer->output, "resource", '{');
    lag_json_open(writer->output, "attributes", '[');
    if (!lag_find_tag(&run->tagging, tags, lag_text_of("service.name")))
        write_attribute(writer, "service.name", lag_span_service(run, span));
    write_tags(writer, tags);
    lag_json_close(writer->output, ']');
    lag_json_close(writer->output, '}');
    lag_json_open(writer->output, "scopeSpans", '[');
    lag_json_open(writer->output, NULL, '{');
    lag_json_open(writer->output, "spans", '[');
}

static void close_resource(struct writer *writer)
{
    lag_put(writer->output, "]}]}]");
    lag_json_end_item(writer->output);
}

/* The halves of a call may share an id in Zipkin, but not in OTLP. */
static uint64_t id_of(const struct lag_run *run, uint32_t span)
{
    uint32_t parent = run->spans.parent[span];

    if (span >= run->traced.count)
        return span + 1;
    if (parent != LAG_NONE && run->traced.items[parent].id == run->traced.items[span].id)
        return run->traced.items[span].id + span;
    return run->traced.items[span].id;
}

static void write_id(struct writer *writer, const char *key, uint64_t id)
{
    lag_json_string(writer->output, key, lag_say_trace_id((struct lag_trace_id){0, id}).text);
}

/* An inferred trace gets an id from its root's name and start, so that exports do not collide. */
static void write_trace_id(struct writer *writer, uint32_t span)
{
    const struct lag_run *run = writer->run;
    uint32_t root = writer->root_of[span];
    struct lag_trace_id id = {lag_hash(lag_text_of(run->spans.name[root])) ^
                                  (uint64_t)run->spans.start[root],
                              lag_pair((uint32_t)writer->export->runs, root + 1)};

    id = span < run->traced.count ? run->traced.items[span].trace : id;
    writer->text.count = 0;
    lag_append_format(&writer->text, "%016llx%016llx", (unsigned long long)id.high,
                      (unsigned long long)id.low);
    lag_json_text(writer->output, "traceId", lag_buffer_text(&writer->text));
}

static void write_time(struct writer *writer, const char *key, lag_time time)
{
    writer->text.count = 0;
    lag_append_number(&writer->text, (uint64_t)LAG_MAX(time, 0));
    lag_json_text(writer->output, key, lag_buffer_text(&writer->text));
}

static void write_status(struct writer *writer, uint32_t span, struct lag_tag_range tags)
{
    const struct lag_tagging *tagging = &writer->run->tagging;
    const struct lag_tag *message =
        lag_find_tag(tagging, tags, lag_text_of(LAG_STATUS_MESSAGE_KEY));

    lag_json_open(writer->output, "status", '{');
    if (writer->run->spans.outcome[span] == LAG_OUTCOME_FAILED)
        lag_json_count(writer->output, "code", STATUS_ERROR);
    if (message) {
        writer->text.count = 0;
        lag_append_tag_value(&writer->text, tagging, *message);
        lag_json_text(writer->output, "message", lag_buffer_text(&writer->text));
    }
    lag_json_close(writer->output, '}');
}

static void write_span(struct writer *writer, uint32_t span)
{
    const struct lag_run *run = writer->run;
    struct lag_output *output = writer->output;
    struct lag_traced traced = span < run->traced.count
                                   ? run->traced.items[span]
                                   : (struct lag_traced){.role = LAG_CALL_INTERNAL};
    uint32_t orphan = lag_map_get(&writer->orphan_of, span);

    lag_json_open(output, NULL, '{');
    write_trace_id(writer, span);
    write_id(writer, "spanId", id_of(run, span));
    if (orphan != LAG_NONE)
        write_id(writer, "parentSpanId", run->orphans.items[orphan].parent_id);
    else if (writer->root_of[span] != span)
        write_id(writer, "parentSpanId", id_of(run, run->spans.parent[span]));
    lag_json_text(output, "name", lag_text_of(run->spans.name[span]));

    /* OTLP has no other way to say that the parent did not wait. */
    lag_json_count(output, "kind",
                   traced.is_async && orphan == LAG_NONE ? LAG_CALL_CONSUMER : traced.role);
    write_time(writer, "startTimeUnixNano", run->spans.start[span]);
    write_time(writer, "endTimeUnixNano", run->spans.end[span]);
    lag_json_open(output, "attributes", '[');
    write_tags(writer, traced.tags);
    lag_json_close(output, ']');
    write_status(writer, span, traced.tags);
    lag_json_close(output, '}');
}

static uint32_t sender_of(const struct lag_run *run, uint32_t span)
{
    return span < run->traced.count ? run->traced.items[span].emitter : run->spans.type[span];
}

static int compare_by_sender(const void *a, const void *b, void *context)
{
    uint32_t left = *(const uint32_t *)a;
    uint32_t right = *(const uint32_t *)b;

    return LAG_COMPARE(sender_of(context, left), sender_of(context, right))
               ?: LAG_COMPARE(left, right);
}

void lag_export_otlp(struct lag_export *export, const struct lag_run *run)
{
    LAG_AUTO_FREE uint32_t *root_of = lag_new_indexes(run->spans.count);
    LAG_AUTO_VECTOR lag_indexes order = {0};
    struct writer writer = {export, export->output, run, root_of};

    for (uint32_t span = 0; span < run->spans.count; span++) {
        uint32_t parent = run->spans.parent[span];

        root_of[span] = lag_is_exported(run, parent) ? root_of[parent] : span;
        if (lag_is_exported(run, span))
            lag_push(&order, span);
    }
    lag_sort(&order, compare_by_sender, run);
    for (uint32_t i = 0; i < run->orphans.count; i++)
        lag_map_at(&writer.orphan_of, run->orphans.items[i].span, i);

    for (size_t first = 0, at = 0; first < order.count && !export->output->error; first = at) {
        open_resource(&writer, order.items[first]);
        while (at < order.count && at - first < MOST_SPANS_IN_A_LINE &&
               sender_of(run, order.items[at]) == sender_of(run, order.items[first]))
            write_span(&writer, order.items[at++]);
        close_resource(&writer);
    }
    export->spans += order.count;
    free(writer.text.items);
    lag_map_deinit(&writer.orphan_of);
}
