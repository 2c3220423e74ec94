/* Spans in the forms that other tools open. */
#pragma once

#include "model/path.h"
#include "report/output.h"

/* Carries on from one run to the next. */
struct lag_export {
    struct lag_output *output;
    uint64_t runs;
    uint64_t spans;
};

/* Workers and hosts are not exported, and nor is what has no time. */
static inline bool lag_is_exported(const struct lag_run *run, uint32_t span)
{
    return span != LAG_NONE && lag_span_is_timed_work(run, span);
}

/* A line of OTLP JSON for every few hundred spans. */
void lag_export_otlp(struct lag_export *export, const struct lag_run *run);

/* Chrome's trace events. The array is closed by the second call. */
void lag_export_chrome(struct lag_export *export, const struct lag_run *run);
void lag_finish_chrome(struct lag_export *export);

/* Folded stacks: microseconds on the critical path. */
void lag_export_folded(struct lag_export *export, const struct lag_run *run,
                       const lag_frames *frames);
