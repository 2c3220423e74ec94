/* The rhythm of each resource's own log in a stated run, so that its pauses are seen. */
#pragma once

#include "base/groups.h"
#include "model/run.h"

/* Adds logs, silences and witnesses from the sorted marks. `owners` has spans with their sources.
 */
void lag_measure_stated_logs(struct lag_run *run, const lag_keyed_list *owners);
