/* The table of input formats. Each scores the head of a source, and the best score wins. */
#pragma once

#include "formats/traces/traces.h"
#include "input/encoding.h"
#include "input/unpack.h"

/* How a file written by `summarize` starts. summary/store.c has the rest of the format. */
#define LAG_SUMMARY_MAGIC LAG_BINARY_MARK "lagstitch summary\n"

enum lag_format_id {
    LAG_FORMAT_TEXT,
    LAG_FORMAT_SUMMARY,
    LAG_FORMAT_TRACE_JSON,
    LAG_FORMAT_OTLP_PROTOBUF,
    LAG_FORMAT_SPARK,
    LAG_FORMAT_TRACE_EVENTS,
    LAG_FORMAT_ACTIVITIES,
    LAG_FORMAT_SNAILTRAIL,
    LAG_FORMAT_COUNT,
};

struct lag_format {
    enum lag_format_id id;
    const char *name;
    /* From 0, for "not mine", to 1. */
    double (*score)(const struct lag_content *content);
    /* NULL unless the format holds spans or activities. */
    struct lag_error *(*read_traces)(struct lag_trace_reading *reading);
};

/* NULL when no format has that name, or claims that content. */
const struct lag_format *lag_format_named(const char *name);
const struct lag_format *lag_format_detect(const struct lag_content *content);
