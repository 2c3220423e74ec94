/* The JSON that Jaeger's UI downloads and its query service returns. */
#include "formats/traces/reader.h"

#include "base/hash.h"

static uint32_t read_process(struct lag_tagging *tagging, const struct lag_json_node *process)
{
    struct lag_text service = lag_json_get_text(process, "serviceName");
    uint32_t first_tag = lag_next_tag(tagging);

    lag_json_each (tag, lag_json_get(process, "tags")) {
        const struct lag_json_node *value = lag_json_get(tag, "value");

        if (lag_json_is_scalar(value))
            lag_add_tag(tagging, lag_json_get_text(tag, "key"), value->text,
                        lag_json_is_number(value));
    }
    return lag_add_emitter(tagging, service.size ? service : lag_text_of(LAG_UNKNOWN_SERVICE),
                           first_tag);
}

static void read_tags(struct lag_tagging *tagging, const struct lag_json_node *tags,
                      struct lag_reported_span *span)
{
    lag_json_each (tag, tags) {
        const struct lag_json_node *value = lag_json_get(tag, "value");
        struct lag_text key = lag_json_get_text(tag, "key");

        if (!lag_json_is_scalar(value))
            continue;
        if (lag_text_is(key, "span.kind"))
            span->role = lag_parse_call_role(value->text);
        else if (!lag_take_status_tag(tagging, span, key, value->text))
            lag_add_tag(tagging, key, value->text, lag_json_is_number(value));
    }
}

/* The first CHILD_OF within the trace, else the first FOLLOWS_FROM, else the field of old. */
static void find_parent(const struct lag_json_node *node, struct lag_reported_span *span)
{
    struct lag_text own_trace = lag_json_get_text(node, "traceID");

    lag_json_each (reference, lag_json_get(node, "references")) {
        struct lag_text trace = lag_json_get_text(reference, "traceID");
        bool follows = lag_text_is(lag_json_get_text(reference, "refType"), "FOLLOWS_FROM");

        if (trace.size && !lag_text_equal(trace, own_trace) &&
            lag_parse_trace_id(trace).low != span->trace.low)
            continue;
        if (!span->parent || (span->follows && !follows)) {
            span->parent = lag_parse_trace_id(lag_json_get_text(reference, "spanID")).low;
            span->follows = follows;
        }
    }
    if (!span->parent)
        span->parent = lag_parse_trace_id(lag_json_get_text(node, "parentSpanID")).low;
}

bool lag_read_jaeger_trace(struct lag_trace_reading *reading, struct lag_json_objects *objects,
                           const struct lag_json_node *object)
{
    struct lag_tagging *tagging = &reading->into->tagging;
    const struct lag_json_node *spans = lag_json_get(object, "spans");
    struct lag_text trace = lag_json_get_text(object, "traceID");
    LAG_AUTO_MAP struct lag_map emitter_of = {0};

    if (!spans)
        return false;
    lag_json_each (process, lag_json_get(object, "processes"))
        lag_map_at(&emitter_of, lag_hash(process->key), read_process(tagging, process));

    lag_json_each (node, spans) {
        if (node->opening != '{')
            continue;

        struct lag_text own_trace = lag_json_get_text(node, "traceID");
        struct lag_reported_span span = {
            .trace = lag_parse_trace_id(own_trace.size ? own_trace : trace),
            .id = lag_parse_trace_id(lag_json_get_text(node, "spanID")).low,
            .place = lag_place_in_json(objects, node),
            .emitter = lag_map_get(&emitter_of, lag_hash(lag_json_get_text(node, "processID"))),
        };

        if (span.emitter == LAG_NONE)
            span.emitter = read_process(tagging, lag_json_get(node, "process"));
        span.tags.first = lag_next_tag(tagging);
        lag_set_microseconds(&span, lag_json_get_text(node, "startTime"),
                             lag_json_get_text(node, "duration"));
        find_parent(node, &span);
        read_tags(tagging, lag_json_get(node, "tags"), &span);
        lag_report_span(reading, &span, lag_json_get_text(node, "operationName"));
    }
    return true;
}
