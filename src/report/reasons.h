/* The case for a run's types and links, as `objects --explain` gives it. */
#pragma once

#include "model/run.h"
#include "report/output.h"

/* `quotes` has the first line of each reason's example, or NULL. Of the rejections, `most` are
 * shown. */
void lag_write_reasons(struct lag_output *output, const struct lag_run *run,
                       const lag_sources *sources, char *const *quotes, size_t most);
void lag_write_reasons_json(struct lag_output *output, const struct lag_run *run,
                            const lag_sources *sources, char *const *quotes, size_t most);
