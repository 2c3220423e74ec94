/* Logs that print the ids of the traces tell of the same requests again, and less exactly. */
#pragma once

#include "model/finding.h"

/* A zeroed set is empty. */
struct lag_traced_logs {
    struct lag_map sources;
    struct lag_map lines;
};

void lag_find_traced_logs(const struct lag_run *traces, struct lag_traced_logs *ret);
void lag_traced_logs_deinit(struct lag_traced_logs *logs);

/* Whether most of the run's logs have lines that were joined to spans. */
bool lag_is_told_by_traces(const struct lag_traced_logs *logs, const struct lag_run *run);

/* Leaves, of the diagnosis of such a run, only what the traces cannot show. */
void lag_yield_to_traces(const struct lag_traced_logs *logs, struct lag_diagnosis *diagnosis);
