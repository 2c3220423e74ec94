/* How much work was under way at once, or waiting to be. */
#pragma once

#include "analysis/work.h"

/* For each of the spans, how many of the others were running when it started. To be freed. */
uint32_t *lag_count_company(const struct lag_run *run, const lag_indexes *spans);

/* A stretch of time with a steady number of spans. */
struct lag_load {
    struct lag_interval interval;
    uint32_t running;
    uint32_t waiting;
};

typedef LAG_VECTOR(struct lag_load) lag_load_curve;

void lag_trace_load(const struct lag_run *run, const lag_indexes *spans, lag_load_curve *ret);
