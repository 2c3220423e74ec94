#include "support/written_traces.h"

#include <math.h>

#define ORIGIN 1700000000000123L

static void add_otlp(lag_buffer *file, struct written_span span)
{
    lag_append_format(file,
                      "{\"resourceSpans\":[{\"resource\":{\"attributes\":[{\"key\":\"service."
                      "name\",\"value\":{\"stringValue\":\"%s\"}},"
                      "{\"key\":\"host.name\",\"value\":{\"stringValue\":\"%s\"}}]},\"scopeSpans\":"
                      "[{\"spans\":[{\"traceId\":\"%032x\",\"spanId\":\"%016x\",",
                      span.service, span.host, span.trace, span.id);
    if (span.parent)
        lag_append_format(file, "\"parentSpanId\":\"%016x\",", span.parent);
    lag_append_format(file,
                      "\"name\":\"%s\",\"kind\":\"SPAN_KIND_%s\",\"startTimeUnixNano\":\"%ld000\","
                      "\"endTimeUnixNano\":%ld000,"
                      "\"attributes\":[{\"key\":\"%s\",\"value\":{\"stringValue\":\"%s\"}}],"
                      "\"status\":{%s}}]}]}]}\n",
                      span.name, span.kind, span.start, span.start + span.duration, span.key,
                      span.value, span.failed ? "\"code\":2,\"message\":\"refused\"" : "");
}

static void add_jaeger(lag_buffer *file, struct written_span span)
{
    lag_append_format(file,
                      "{\"data\":[{\"traceID\":\"%x\",\"spans\":[{\"traceID\":\"%x\",\"spanID\":\"%"
                      "x\",\"operationName\":\"%s\",\"references\":[",
                      span.trace, span.trace, span.id, span.name);
    if (span.parent)
        lag_append_format(file, "{\"refType\":\"CHILD_OF\",\"traceID\":\"%x\",\"spanID\":\"%x\"}",
                          span.trace, span.parent);
    lag_append_format(file,
                      "],\"startTime\":%ld,\"duration\":%ld,\"tags\":[{\"key\":\"span.kind\","
                      "\"value\":\"%s\"},{\"key\":\"%s\",\"value\":\"%s\"},"
                      "{\"key\":\"error\",\"value\":%s}],\"processID\":\"p1\"}],\"processes\":{"
                      "\"p1\":{\"serviceName\":\"%s\","
                      "\"tags\":[{\"key\":\"hostname\",\"value\":\"%s\"}]}}}],\"errors\":null}\n",
                      span.start, span.duration, span.kind, span.key, span.value,
                      span.failed ? "true" : "false", span.service, span.host);
}

static void add_zipkin(lag_buffer *file, struct written_span span)
{
    lag_append_format(file, "[{\"traceId\":\"%016x\",\"id\":\"%016x\",", span.trace, span.id);
    if (span.parent)
        lag_append_format(file, "\"parentId\":\"%016x\",", span.parent);
    lag_append_format(
        file,
        "\"name\":\"%s\",\"kind\":\"%s\",\"timestamp\":%ld,\"duration\":%ld,"
        "\"localEndpoint\":{\"serviceName\":\"%s\",\"ipv4\":\"%s\"},\"tags\":{\"%s\":\"%s\"%s}}]\n",
        span.name, span.kind, span.start, span.duration, span.service, span.host, span.key,
        span.value, span.failed ? ",\"error\":\"refused\"" : "");
}

void add_span(lag_buffer *file, enum trace_form form, struct written_span span)
{
    span.start += ORIGIN;
    span.service = span.service ?: "app";
    span.host = span.host ?: span.service;
    span.kind = span.kind ?: "INTERNAL";
    span.key = span.key ?: "component";
    span.value = span.value ?: "test";

    if (form == AS_OTLP)
        add_otlp(file, span);
    else if (form == AS_JAEGER)
        add_jaeger(file, span);
    else
        add_zipkin(file, span);
}

void save_traces(lag_buffer *file)
{
    write_file("traces.json", lag_buffer_text(file));
    lag_vector_deinit(file);
}

const char *first_path(const char *arguments)
{
    json_t *items = parse_items(shell_ok("lagstitch critical-path --json %s", arguments));
    json_t *path = json_object_get(json_array_get(items, 0), "path");
    lag_buffer text = {0};

    for (size_t i = 0; i < json_array_size(path); i++)
        lag_append_format(&text, "%s%s=%ld", i ? " " : "",
                          string_field(json_array_get(path, i), "name"),
                          lround(number_field(json_array_get(path, i), "self_s") * 1e6));
    return until_test_ends(lag_buffer_take(&text));
}
