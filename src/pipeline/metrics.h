/* The files of --metrics. */
#pragma once

#include "model/run.h"
#include "pipeline/intake.h"

/* Takes them out of the inputs, among which they would pass for logs. */
void lag_set_metrics_aside(struct lag_intake *intake);

/* `sources` and `traces` say when the counters are wanted. Faults go into the account. */
void lag_load_metrics(struct lag_intake *intake, const lag_sources *sources,
                      const struct lag_run *traces, struct lag_counters *ret);
