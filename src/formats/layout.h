/*
 * The layout of a text log: where the stamp stands, and what the other fields before the message
 * mean. layout.c applies one to a line; layout_learning.c finds it from the head of a file.
 *
 * Every line given to these functions lies in a window, so it ends in a newline or NUL.
 */
#pragma once

#include "formats/stamp.h"
#include "model/record.h"

enum {
    LAG_MOST_COLUMNS = 16,
    LAG_KNOWN_HEADERS = 32,
    LAG_LONGEST_KNOWN_HEADER = 128,
};

/* What a field looks like. */
enum lag_field_kind {
    LAG_FIELD_WORD,
    LAG_FIELD_STAMP,
    LAG_FIELD_LEVEL,
    LAG_FIELD_NUMBER,
    LAG_FIELD_BRACKET,
    LAG_FIELD_TAG, /* ends in a colon */
    LAG_FIELD_DASH,
    LAG_FIELD_DOTTED,
    LAG_FIELD_UP_TO_DASH, /* a few words, then a dash */
    LAG_FIELD_KIND_COUNT,
};

enum lag_field_role {
    LAG_ROLE_NONE,
    LAG_ROLE_HOST,
    LAG_ROLE_THREAD,
    LAG_ROLE_CONTEXT,
    LAG_ROLE_LOGGER,
};

struct lag_column {
    enum lag_field_kind kind;
    enum lag_field_role role;
};

struct lag_layout_hints {
    lag_time zone;
    enum lag_date_order date_order;
};

/* A stretch of a known header. */
struct lag_header_field {
    uint8_t start;
    uint8_t size;
};

/* What follows the stamp repeats from line to line, so its reading is remembered. */
struct lag_known_header {
    char text[LAG_LONGEST_KNOWN_HEADER];
    uint8_t size; /* with the byte that ends its last field */
    uint8_t level;
    struct lag_header_field host;
    struct lag_header_field thread;
    struct lag_header_field context;
    struct lag_header_field logger;
};

struct lag_layout {
    struct lag_stamp_reader stamp; /* its form is NULL when lines have no stamps */
    unsigned stamp_column;
    bool piped;          /* fields end at '|' and not at blanks */
    bool date_ambiguous; /* day and month could be either way round */
    struct lag_column columns[LAG_MOST_COLUMNS];
    unsigned column_count;

    struct lag_known_header known[LAG_KNOWN_HEADERS];
};

/* The stamp of one line. Positions count from the start of the line. */
struct lag_line_stamp {
    lag_time time;
    size_t start;
    size_t end;
};

void lag_layout_learn(struct lag_layout *layout, struct lag_text head,
                      const struct lag_layout_hints *hints, lag_time modified);

/* Such as "2024-03-25 10:00:00 LEVEL THREAD LOGGER MESSAGE". To be freed. */
char *lag_layout_describe(const struct lag_layout *layout);

/* Whether the line begins a record. Without stamps, any line does that is not indented. */
bool lag_layout_starts_record(struct lag_layout *layout, const char *line,
                              struct lag_line_stamp *ret);

/* Fills in the header fields, and returns where the message starts. */
const char *lag_layout_read_header(struct lag_layout *layout, const char *line, size_t stamp_start,
                                   size_t stamp_end, struct lag_record *record);

/* The field at or after `*at`, which moves past it. Empty at the end of the line. */
struct lag_text lag_next_field(const char **at, bool piped);

enum lag_field_kind lag_field_kind_of(struct lag_text field);

/* Without its brackets, colon and padding. */
struct lag_text lag_field_content(struct lag_text field);

/* The position after the few words and the lone dash that follow `at`, or NULL. */
const char *lag_skip_to_dash(const char *at);
