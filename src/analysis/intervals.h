/* Sets of stretches of time. */
#pragma once

#include "base/clock.h"

struct lag_interval {
    lag_time start;
    lag_time end;
};

/* Intervals are added in any order. The operations below need a set that has been tidied. */
typedef LAG_VECTOR(struct lag_interval) lag_intervals;

/* Ignores an empty interval. */
void lag_intervals_add(lag_intervals *set, lag_time start, lag_time end);

/* Sorts, and joins those that overlap or touch. */
void lag_intervals_tidy(lag_intervals *set);

void lag_intervals_unite(lag_intervals *set, const lag_intervals *other);
void lag_intervals_subtract(lag_intervals *set, const lag_intervals *other);
void lag_intervals_drop_up_to(lag_intervals *set, lag_time length);
lag_time lag_intervals_total(const lag_intervals *set);

/* How much of the set lies within one interval. */
lag_time lag_intervals_within(const lag_intervals *set, struct lag_interval bounds);

static inline lag_time lag_overlap(struct lag_interval a, struct lag_interval b)
{
    lag_time start = LAG_MAX(a.start, b.start);
    lag_time end = LAG_MIN(a.end, b.end);

    return end > start ? end - start : 0;
}
