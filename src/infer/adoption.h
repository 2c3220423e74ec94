/* An event log and the text logs of the same run make one run. */
#pragma once

#include "model/run.h"

/*
 * If the inferred run tells of one of the stated ones, it takes that one's spans for its own, and
 * keeps what its logs say of them. Returns which, or LAG_NONE. It then borrows that run's strings.
 */
uint32_t lag_adopt_stated_run(struct lag_run *run, const lag_runs *stated);
