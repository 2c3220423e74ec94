/* The traces among the inputs: read file by file, and then joined into one run. */
#pragma once

#include "model/reported.h"
#include "model/run.h"
#include "pipeline/intake.h"

/* What one file or member held. */
struct lag_trace_batch {
    struct lag_source source;
    struct lag_reported reported;
};

typedef LAG_VECTOR(struct lag_trace_batch) lag_trace_batches;

void lag_read_trace_batch(struct lag_intake *intake, const struct lag_content *content,
                          const struct lag_format *format, struct lag_account *account,
                          lag_trace_batches *batches);

/* Consumes the batches, and adds their sources to the others. Repairs go into the account. */
void lag_join_traces(struct lag_intake *intake, lag_trace_batches *batches, lag_sources *sources,
                     struct lag_run *ret);

/* The last step of that. It consumes what was reported. */
void lag_assemble_run(struct lag_intake *intake, struct lag_reported *reported,
                      const lag_sources *sources, struct lag_run *ret);
