/* The properties of a workflow's log, as docs/workflows.md lists them. */
#pragma once

#include "formats/workflow/workflow.h"

#define LAG_LISTS_OF_A_TRACE "files missing_files processes"

/* The last workflow that a log is part of, which may know more than it does; or NULLs. */
struct lag_log_context {
    const struct lag_workflow *workflow;
    const struct lag_workflow_member *member;
};

/* One JSON object, with the same keys for all logs of a type. To be freed. */
char *lag_log_properties(const struct lag_workflow_log *log, struct lag_log_context context,
                         struct lag_masker *masker);
