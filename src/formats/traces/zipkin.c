/* Zipkin's second JSON format. Fragments and shared ids are left to infer/traces/. */
#include "formats/traces/reader.h"

#define HOST_KEY "host.name"

/* OpenTelemetry's exporters put what they know of the process among each span's tags. */
static uint32_t read_endpoint(struct lag_tagging *tagging, const struct lag_json_node *object)
{
    const struct lag_json_node *endpoint = lag_json_get(object, "localEndpoint");
    struct lag_text service = lag_json_get_text(endpoint, "serviceName");
    struct lag_text address = lag_json_get_text(endpoint, "ipv4");
    struct lag_text host = lag_json_get_text(lag_json_get(object, "tags"), HOST_KEY);
    uint32_t first_tag = lag_next_tag(tagging);

    if (!address.size)
        address = lag_json_get_text(endpoint, "ipv6");
    if (address.size)
        lag_add_tag(tagging, lag_text_of("ip"), address, false);
    if (host.size)
        lag_add_tag(tagging, lag_text_of(HOST_KEY), host, false);
    return lag_add_emitter(tagging, service.size ? service : lag_text_of(LAG_UNKNOWN_SERVICE),
                           first_tag);
}

static void read_tags(struct lag_tagging *tagging, const struct lag_json_node *tags,
                      struct lag_reported_span *span)
{
    span->tags.first = lag_next_tag(tagging);
    lag_json_each (tag, tags) {
        if (lag_json_is_scalar(tag) && !lag_text_is(tag->key, HOST_KEY) &&
            !lag_take_status_tag(tagging, span, tag->key, tag->text))
            lag_add_tag(tagging, tag->key, tag->text, lag_json_is_number(tag));
    }
}

bool lag_read_zipkin_span(struct lag_trace_reading *reading, struct lag_json_objects *objects,
                          const struct lag_json_node *object)
{
    struct lag_tagging *tagging = &reading->into->tagging;

    if (!lag_json_get(object, "traceId"))
        return false;
    if (lag_json_get(object, "binaryAnnotations")) {
        lag_note_fault(&reading->outdated, lag_json_line_of(objects, object));
        return true;
    }

    struct lag_reported_span span = {
        .trace = lag_parse_trace_id(lag_json_get_text(object, "traceId")),
        .id = lag_parse_trace_id(lag_json_get_text(object, "id")).low,
        .parent = lag_parse_trace_id(lag_json_get_text(object, "parentId")).low,
        .place = lag_place_in_json(objects, object),
        .emitter = read_endpoint(tagging, object),
        .role = lag_parse_call_role(lag_json_get_text(object, "kind")),
    };

    if (!span.role && lag_text_is(lag_json_get_text(object, "shared"), "true"))
        span.role = LAG_CALL_SERVER;
    lag_set_microseconds(&span, lag_json_get_text(object, "timestamp"),
                         lag_json_get_text(object, "duration"));
    read_tags(tagging, lag_json_get(object, "tags"), &span);
    lag_report_span(reading, &span, lag_json_get_text(object, "name"));
    return true;
}
