/* Traces that a test writes span by span, in any of the JSON formats. */
#pragma once

#include "support/harness.h"

enum trace_form {
    AS_OTLP,
    AS_JAEGER,
    AS_ZIPKIN,
    TRACE_FORM_COUNT,
};

/* Times are microseconds from a fixed moment that is no whole millisecond. */
struct written_span {
    unsigned trace;
    unsigned id;
    unsigned parent;
    const char *name;
    long start;
    long duration;
    const char *service; /* "app" if NULL */
    const char *kind;    /* "SERVER", or NULL */
    const char *key;     /* of a tag, or NULL */
    const char *value;
    const char *host;
    bool failed;
};

/* One line for each span. */
void add_span(lag_buffer *file, enum trace_form form, struct written_span span);

/* Consumes the file, and leaves it in traces.json. */
void save_traces(lag_buffer *file);

/* The first path that `critical-path` gives with those arguments, as "root=30 child=70". */
const char *first_path(const char *arguments);
