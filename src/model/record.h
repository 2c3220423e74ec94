/* A record is one entry of a log, however many lines it takes. */
#pragma once

#include "base/clock.h"

enum lag_level {
    LAG_LEVEL_NONE,
    LAG_LEVEL_TRACE,
    LAG_LEVEL_DEBUG,
    LAG_LEVEL_INFO,
    LAG_LEVEL_WARN,
    LAG_LEVEL_ERROR,
    LAG_LEVEL_FATAL,
    LAG_LEVEL_COUNT,
};

/* The texts are borrowed from the reader, and are empty where the log has no such field. */
struct lag_record {
    lag_time time; /* or LAG_NO_TIME */
    enum lag_level level;
    struct lag_text host;
    struct lag_text thread;
    struct lag_text context; /* a bracketed header field besides the thread */
    struct lag_text logger;
    struct lag_text message;  /* all lines, without the header and the final newline */
    struct lag_text headline; /* the first line of the message */
    struct lag_text cause;    /* the later line that names an exception */
    uint64_t offset;
    uint32_t line;
    uint32_t lines;
};

/* NULL for LAG_LEVEL_NONE. */
const char *lag_level_name(enum lag_level level);

/* Knows the usual names and their short forms, in any case. */
enum lag_level lag_level_of(struct lag_text word);

/* The first name of an exception class in the text, with its package; else empty. */
struct lag_text lag_exception_in(struct lag_text text);
