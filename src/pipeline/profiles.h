/* What each log of a known type says as a whole, and which other logs it leads to. */
#pragma once

#include "formats/workflow/workflow.h"
#include "pipeline/intake.h"

/* Its type is that of the log that it leads to. */
struct lag_log_link {
    const char *type;
    char *path;
};

struct lag_log_profile {
    char *path;       /* as lag_source_path() gives it: the file, with the member after a slash */
    const char *type; /* "makeflow", "manager", "worker", "strace", "ltrace", "transactions", ... */
    char *properties; /* one JSON object, without type, links and messages */
    LAG_VECTOR(struct lag_log_link) links;

    /* Hashes of workers' ids, for links to logs elsewhere: its own, or those of its workflow. */
    bool is_worker;
    LAG_VECTOR(uint64_t) workers;
};

typedef LAG_VECTOR(struct lag_log_profile) lag_log_profiles;

/* NULL unless the head of the content is that of a log of a known type. It reads no further. */
const char *lag_profile_type_of(const struct lag_content *content);

/*
 * One for each log of a known type among the intake's files, with the links between them. They and
 * their links are in order of path. Secrets are masked.
 */
void lag_profile_logs(struct lag_intake *intake, lag_log_profiles *ret);

/* Likewise for logs that were read already, and are in order of path. */
void lag_profile_workflow_logs(const lag_workflow_logs *logs, lag_log_profiles *ret);

void lag_log_profiles_deinit(lag_log_profiles *profiles);
