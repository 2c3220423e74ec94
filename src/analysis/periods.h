/*
 * Periods in which most work of a kind was slow. Siblings are no norm then, so the work is held
 * against its own kind at other times.
 */
#pragma once

#include "analysis/ledger.h"

struct lag_period {
    struct lag_interval interval; /* from the first slow start to the last */
    uint32_t resource;            /* or LAG_NONE, if it was slow everywhere */
    lag_wastes wastes;
    size_t count;    /* of all that started in it */
    lag_time median; /* of those */
    lag_time norm;   /* the median at other times */
    uint32_t usual;  /* a span of another time, of about that length */
};

typedef LAG_VECTOR(struct lag_period) lag_periods;

/* Among the spans that succeeded and are not yet explained: all together, or each resource's apart.
 */
void lag_find_slow_periods(const struct lag_ledger *ledger, bool by_resource, lag_periods *ret);

void lag_periods_deinit(lag_periods *periods);
