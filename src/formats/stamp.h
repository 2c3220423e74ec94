/* Time stamps in the forms that logs write them. */
#pragma once

#include "base/bytes.h"
#include "base/clock.h"

enum {
    LAG_STAMP_PREFIX_SIZE = 32,
    LAG_STAMP_LOOKAHEAD = 4,
};

enum lag_date_order {
    LAG_DATE_ORDER_ANY,
    LAG_DATE_ORDER_YMD,
    LAG_DATE_ORDER_DMY,
    LAG_DATE_ORDER_MDY,
};

struct lag_stamp_form {
    const char *pattern;
    const char *example;
    enum lag_date_order order; /* set where another order could read the same text */
};

/* The more specific forms come first. */
extern const struct lag_stamp_form lag_stamp_forms[];
extern const size_t lag_stamp_form_count;

struct lag_stamp_fields {
    struct lag_date date;
    int hour;
    int minute;
    lag_time within_minute;
    lag_time zone;
};

struct lag_stamp_reader {
    const struct lag_stamp_form *form;
    lag_time zone;   /* the offset of stamps that give none */
    lag_time latest; /* a stamp without a year or date falls shortly before this */
    struct lag_date latest_date;

    /* The last stamp and the bytes that ended it, for logs that write many lines in one tick. */
    char last[LAG_STAMP_PREFIX_SIZE];
    size_t last_size;
    lag_time last_time;

    /* The last stamp up to its seconds, which the next one mostly repeats. */
    char prefix[LAG_STAMP_PREFIX_SIZE];
    size_t prefix_size;
    const char *prefix_step;
    struct lag_stamp_fields prefix_fields;
    lag_time prefix_minute; /* its instant, if nothing after the seconds can change the date; else
                               LAG_NO_TIME */
};

/* `modified` is when the file was last written. */
void lag_stamp_reader_init(struct lag_stamp_reader *reader, const struct lag_stamp_form *form,
                           lag_time zone, lag_time modified);

const char *lag_stamp_read_new(struct lag_stamp_reader *reader, const char *at, lag_time *ret);

/*
 * Returns the end of the stamp that starts at `at`, or NULL. The text must end in a newline or
 * NUL, and LAG_STAMP_PREFIX_SIZE bytes from `at` must be readable.
 */
static inline const char *lag_stamp_read(struct lag_stamp_reader *reader, const char *at,
                                         lag_time *ret)
{
    if (!reader->last_size ||
        !lag_same_bytes(at, reader->last, reader->last_size + LAG_STAMP_LOOKAHEAD))
        return lag_stamp_read_new(reader, at, ret);
    *ret = reader->last_time;
    return at + reader->last_size;
}

/* Whether a date and time of any form start here. The text must be as for lag_stamp_read(). */
bool lag_is_any_stamp(const char *at);

/* For flags: "UTC" or "+05:30". */
bool lag_parse_zone(const char *text, lag_time *ret);

/* For flags: an ISO date, with or without a time and a zone. */
bool lag_parse_instant(const char *text, lag_time zone, lag_time *ret);
