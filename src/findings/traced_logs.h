/* Logs that print the ids of the traces tell of the same requests again, and less exactly. */
#pragma once

#include "model/finding.h"

/* A zeroed set is empty. */
struct lag_traced_logs {
    size_t stitched; /* how many requests there are, if they were stitched from these logs */
    struct lag_map sources;
    struct lag_map lines;
};

void lag_find_traced_logs(const struct lag_run *traces, struct lag_traced_logs *ret);
void lag_traced_logs_deinit(struct lag_traced_logs *logs);

/* Whether most of the run's logs have lines that were joined to spans. */
bool lag_is_told_by_traces(const struct lag_traced_logs *logs, const struct lag_run *run);

/* Leaves, of the diagnosis of such a run, only what the traces cannot show. */
void lag_yield_to_traces(const struct lag_traced_logs *logs, struct lag_diagnosis *diagnosis);

/* Whether the objects are the stitched requests, and also know their groups or failures. */
bool lag_knows_the_work(const struct lag_traced_logs *logs, const struct lag_diagnosis *diagnosis);

/* Leaves the diagnosis of stitched requests only what the others' alarms do not say. */
void lag_yield_to_objects(const struct lag_traced_logs *logs, const struct lag_diagnosis *others,
                          size_t count, struct lag_diagnosis *diagnosis);
