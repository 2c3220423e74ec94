/* The one scan of the inputs: logs are summarised on all cores, and stored summaries are loaded. */
#pragma once

#include "pipeline/traces.h"
#include "summary/summary.h"

/* Traces are skipped if `traces` is NULL. Else their sources follow those of the logs. */
void lag_scan(struct lag_intake *intake, struct lag_summary *ret, struct lag_run *traces);

/* The whole file appears, or none of it. The path "-" is standard output. */
struct lag_error *lag_save_summary(const struct lag_summary *summary, const char *path);

bool lag_is_summary_file(const struct lag_file *file);
