/*
 * A workflow leaves thousands of short call traces, each of which is little but a list of files.
 * Keeping that list, or a checkpoint, would take a tenth of the trace. So the manifest has only
 * their other properties, and such a trace is read again when more is wanted.
 */
#pragma once

#include "formats/workflow/workflow.h"
#include "server/store/store.h"

#define LAG_TYPES_OF_TRACES "('strace', 'ltrace')"

static inline bool lag_is_short_trace(enum lag_workflow_type type, uint64_t size)
{
    return lag_is_call_trace(type) && size <= LAG_WINDOW_BLOCK;
}

/* The log under that path; NULL if it is gone, or no call trace. */
struct lag_workflow_log *lag_read_short_trace(const struct lag_store *store,
                                              const struct lag_uuid *id, const char *path);
