/* From a workflow to its run: stating.c makes the spans, and traits.c says what they met. */
#pragma once

#include "formats/workflow/workflow.h"

struct lag_stating {
    const struct lag_workflow *workflow;
    const struct lag_workflow_session *whole;
    struct lag_masker *masker;
    struct lag_run *run;
    struct lag_strings strings; /* whose bytes the run takes over */

    /* With LAG_NONE for what has no span. */
    uint32_t *span_of_worker;
    uint32_t *span_of_rule;
    uint32_t *span_of_attempt;
    uint32_t *worker_of_attempt;
};

/* A piece of a worker's log may tell of tasks and never of the worker. */
static inline bool lag_is_log_of_worker(const struct lag_workflow_member *member)
{
    return member->session->log->type == LAG_WORKFLOW_WORKER && member->worker != LAG_NONE;
}

/* One pointer for equal texts, which lives as long as the run. */
const char *lag_state_text(struct lag_stating *stating, struct lag_text text);

/* Likewise, without secrets. NULL stays NULL. */
const char *lag_state_masked(struct lag_stating *stating, const char *string);

void lag_state_traits(struct lag_stating *stating);
void lag_state_marks(struct lag_stating *stating);
