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
    struct lag_text fields;   /* the other named values of a structured record, in logfmt */
    struct lag_text headline; /* the first line of the message; then a tab and the fields, if any */
    struct lag_text cause;    /* the later line that names an exception */
    uint64_t offset;
    uint32_t line;
    uint32_t lines;
};

enum {
    LAG_RECORD_TEXT_COUNT = 6,
};

/* The texts that a copy of the record needs in order to be shown. */
static inline void lag_record_texts(struct lag_record *record,
                                    struct lag_text *ret[LAG_RECORD_TEXT_COUNT])
{
    struct lag_text *texts[] = {&record->host,   &record->thread,  &record->context,
                                &record->logger, &record->message, &record->fields};

    memcpy(ret, texts, sizeof(texts));
}

/* NULL for LAG_LEVEL_NONE. */
const char *lag_level_name(enum lag_level level);

/* Knows the usual names and their short forms, in any case. */
enum lag_level lag_level_of(struct lag_text word);

/* Syslog's priorities, from 0 for an emergency to 7 for debugging. */
enum lag_level lag_level_of_priority(unsigned long priority);

/* The first name of an exception class in the text, with its package; else empty. */
struct lag_text lag_exception_in(struct lag_text text);
