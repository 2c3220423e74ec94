/* Units of time and size: reading them, and writing quantities for people. */
#pragma once

#include "base/clock.h"

enum lag_dimension {
    LAG_DIMENSION_COUNT,
    LAG_DIMENSION_DURATION, /* in nanoseconds */
    LAG_DIMENSION_SIZE,     /* in bytes */
    LAG_DIMENSION_SHARE,    /* in percent */
};

struct lag_unit {
    const char *symbol;
    enum lag_dimension dimension;
    double scale;
    const char *spellings;
};

/* NULL when the word is no unit. */
const struct lag_unit *lag_unit_find(struct lag_text word);

/* Reads "250ms" or "1.5 GiB". A size may leave its unit out. */
bool lag_parse_quantity(const char *text, enum lag_dimension dimension, double *ret);

/* A short string returned by value, to be used as `lag_say_count(n).text` in a call. */
struct lag_phrase {
    char text[96];
};

struct lag_phrase lag_say_count(uint64_t count);
struct lag_phrase lag_say_duration(lag_time duration);
struct lag_phrase lag_say_size(double bytes);
struct lag_phrase lag_say_time_of_day(lag_time instant);
struct lag_phrase lag_say_plural(const char *noun);

/* "1 file", "2,537 records". */
struct lag_phrase lag_say_amount(uint64_t count, const char *noun);
