/* Before against after: what got slower, what is new or gone, and whether it exceeds the noise. */
#pragma once

#include "model/profile.h"

/* All that is kept of the earlier input. A zeroed one is empty. */
struct lag_baseline {
    struct lag_profile profile;
    struct lag_diagnosis diagnosis;
};

void lag_baseline_deinit(struct lag_baseline *baseline);

/* Drops all findings but the failures, and the problems of logs, that are new or much worse. */
void lag_keep_new_alarms(const lag_findings *earlier, lag_findings *findings);

/*
 * Replaces the findings of the later input with the differences, ranked. False if the two have no
 * type of request in common.
 */
bool lag_compare_with_baseline(const struct lag_baseline *baseline, const struct lag_profile *after,
                               lag_findings *findings);
