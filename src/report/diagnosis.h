/* A diagnosis for a person, or as JSON Lines. */
#pragma once

#include "model/finding.h"
#include "report/output.h"

struct lag_diagnosis_view {
    const struct lag_diagnosis *diagnosis;
    const lag_sources *sources;
    const struct lag_requests *requests; /* empty without --jar */
    uint64_t records;
    size_t finding_count; /* before any were left out */

    /* What follows the name in a `show` command that reads the same input in the same way. */
    const char *const *arguments;
    size_t argument_count;
};

void lag_write_diagnosis(struct lag_output *output, const struct lag_diagnosis_view *view);
void lag_write_diagnosis_json(struct lag_output *output, const struct lag_diagnosis_view *view);

/* The command that shows more of a finding. False if there is none. */
bool lag_put_next_command(struct lag_output *output, const struct lag_diagnosis_view *view,
                          const struct lag_finding *finding);
