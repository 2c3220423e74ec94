/* Looks for the attribute that goes with an outcome. */
#pragma once

#include "base/statistics.h"
#include "model/path.h"

/*
 * Each span has an outcome, in nanoseconds. It is known by its own attributes, by those of its
 * ancestors, by where it ran and by the counters at its time; for one key, the nearest holds.
 */
struct lag_correlate lag_find_correlate(const struct lag_run *run, const lag_indexes *spans,
                                        const lag_samples *outcomes);
