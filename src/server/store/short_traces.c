#include "server/store/short_traces.h"

#include "pipeline/intake.h"

static bool read_trace(void *context, struct lag_content *content)
{
    if (lag_is_call_trace(lag_workflow_type_of(content)))
        *(struct lag_workflow_log **)context =
            lag_read_workflow_log(content, (struct lag_clock){0}, LAG_DEFAULT_RECORD_LIMIT, 0);
    return false;
}

struct lag_workflow_log *lag_read_short_trace(const struct lag_store *store,
                                              const struct lag_uuid *id, const char *path)
{
    LAG_AUTO_FREE char *location = lag_custody_log_path(store->folder, id);
    struct lag_file file = lag_file_at(location, (char *)path);
    struct lag_workflow_log *log = NULL;

    lag_glance_at(&file, read_trace, &log);
    return log;
}
