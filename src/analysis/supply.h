/* How many slots a run's stated resources had, as they came and went. */
#pragma once

#include "analysis/intervals.h"
#include "model/run.h"

struct lag_supply {
    struct lag_interval interval;
    uint64_t slots;
};

typedef LAG_VECTOR(struct lag_supply) lag_supply_curve;

/* In order of time, from the first arrival to the last departure. Empty if no slots are told. */
void lag_trace_supply(const struct lag_run *run, lag_supply_curve *ret);
