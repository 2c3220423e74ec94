/* What changes would do to a graph of activities, to scheduled work, and to traces. Each marks
 * those that matched. */
#pragma once

#include "analysis/dataflow/schedule.h"
#include "model/participation.h"
#include "model/prediction.h"

void lag_predict_snapshot(const struct lag_snapshot *snapshot, lag_changes *changes,
                          struct lag_prediction *ret);

/* How long it takes if its edges have these lengths, and nobody waits longer than need be. */
lag_time lag_retime(const struct lag_snapshot *snapshot, const lag_time *lengths);

/* The curve has a point for each of `cores`, or with NULL for some around the real number. */
void lag_predict_schedule(const struct lag_schedule *schedule, lag_changes *changes,
                          const lag_indexes *cores, struct lag_prediction *ret);

void lag_predict_traces(const struct lag_run *run, lag_changes *changes,
                        struct lag_prediction *ret);
