/* Looks for the attribute that goes with an outcome. */
#pragma once

#include "base/statistics.h"
#include "model/path.h"

/* Another span of a sample's trace, whose attributes count for it too. */
struct lag_bystander {
    uint32_t sample;
    uint32_t span;
};

/* Each sample is a span with an outcome, in nanoseconds. */
struct lag_sampling {
    lag_indexes spans;
    lag_samples outcomes;
    lag_indexes examples; /* the span to show for each; LAG_NONE if there is none */
    LAG_VECTOR(struct lag_bystander) bystanders; /* by sample */
    bool skips_counters;
};

/* The outcomes in time, for when nothing explains them. Those over twice the median stand out. */
void lag_draw_sampling(const struct lag_run *run, const struct lag_sampling *sampling,
                       struct lag_picture *ret);

void lag_sampling_deinit(struct lag_sampling *sampling);

/*
 * A sample is known by the attributes of its span, its ancestors and its bystanders, by where it
 * ran and by the counters at its time. For one key, the nearest holds.
 */
struct lag_correlate lag_find_correlate(const struct lag_run *run,
                                        const struct lag_sampling *sampling);
