/* The logs of workflows among the inputs. They are text logs too, and are read a second time. */
#pragma once

#include "formats/workflow/workflow.h"
#include "pipeline/intake.h"

/*
 * Reads those in the intake's files with these indexes, and sorts them by path. Their places refer
 * to the sources, if any are given. The account is told of errors only if there are none.
 */
void lag_read_workflow_logs(struct lag_intake *intake, const lag_indexes *files,
                            const lag_sources *sources, lag_workflow_logs *ret);

/* Adds a run for each workflow, and marks the sources that it accounts for as stated. */
void lag_state_workflows(struct lag_intake *intake, const lag_indexes *files, lag_sources *sources,
                         lag_runs *ret);
