/* The one scan of the inputs: logs are summarised on all cores, and stored summaries are loaded. */
#pragma once

#include "pipeline/traces.h"
#include "summary/summary.h"

/* Recordings are skipped if they have nowhere to go. Else their sources follow those of the logs.
 */
void lag_scan(struct lag_intake *intake, struct lag_summary *ret,
              const struct lag_recordings *recordings);

/* What a scan met in a file, besides records. */
struct lag_file_findings {
    bool has_manager_logs;
    bool has_workflow_logs;
    bool has_recordings;
};

/* A server's share of a scan. Files with recordings are left out whole, for the client to read. */
void lag_scan_logs(struct lag_intake *intake, struct lag_file_findings *findings,
                   struct lag_summary *ret);

/* The whole file appears, or none of it. The path "-" is standard output. */
struct lag_error *lag_save_summary(const struct lag_summary *summary, const char *path);

bool lag_is_summary_file(const struct lag_file *file);
