/* Before against after: what got slower, what is new or gone, and whether it exceeds the noise. */
#pragma once

#include "model/profile.h"

/* All that is kept of the earlier input. A zeroed one is empty. */
struct lag_baseline {
    struct lag_profile profile;
    struct lag_diagnosis diagnosis;
};

void lag_baseline_deinit(struct lag_baseline *baseline);

/* Replaces the findings of the later input with the differences, ranked. */
void lag_compare_with_baseline(const struct lag_baseline *baseline, const struct lag_profile *after,
                               lag_findings *findings);
