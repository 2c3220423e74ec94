/* From one run to its diagnosis, and from many diagnoses to one. */
#pragma once

#include "model/finding.h"

void lag_diagnose_run(const struct lag_run *run, struct lag_diagnosis *ret);

/* For one that no run tells of. The result has only findings, and counts as no run. */
void lag_diagnose_manager(const struct lag_manager *manager, struct lag_diagnosis *ret);

/*
 * Consumes the diagnoses of single runs. Findings with one cause are joined across runs, and all
 * are ranked: failures, problems, then notes, each by wall time lost.
 */
void lag_combine_diagnoses(struct lag_diagnosis *parts, size_t count, struct lag_diagnosis *ret);

enum {
    LAG_LONGEST_SPANS_KEPT = 3,
};

void lag_rank_findings(lag_findings *findings);
