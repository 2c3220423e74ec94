/* Fixes that are worth trying, each priced by a replay. */
#pragma once

#include "analysis/dataflow/schedule.h"
#include "model/participation.h"

/* Adds those that would save a hundredth of the run or more. */
void lag_advise_on_schedule(const struct lag_schedule *schedule, lag_fixes *ret);
void lag_advise_on_snapshot(const struct lag_participation *participation, lag_fixes *ret);

/* Adds the fixes, if the run's replay can be trusted, and says with each finding what its saves. */
void lag_price_diagnosis(const struct lag_work *work, struct lag_diagnosis *diagnosis);

/* Adds words for the evidence that lies in the event log. */
void lag_word_stated_evidence(const struct lag_work *work, struct lag_diagnosis *diagnosis);

void lag_diagnose_activities(const struct lag_activities *activities, struct lag_diagnosis *ret);

/* "try 170 (part 18 in step 4) took 13.0 s on worker 0 (node1)", with where it is told. */
struct lag_evidence lag_stated_evidence(const struct lag_work *work, uint32_t span);

/* Advice that has held for several windows. A zeroed adviser is ready. */
struct lag_adviser {
    lag_fixes held;      /* in the last window, with the sum of their savings */
    lag_indexes windows; /* for which each has held */
};

enum {
    LAG_WINDOWS_FOR_ADVICE = 3,
};

/* Adds the fixes that have just come to hold long enough, with their mean saving in a window. */
void lag_advise_on_window(struct lag_adviser *adviser,
                          const struct lag_participation *participation, lag_fixes *ret);
void lag_adviser_deinit(struct lag_adviser *adviser);
