/* Summaries as files. docs/summaries.md describes the format. */
#pragma once

#include "base/error.h"
#include "summary/summary.h"

enum {
    LAG_SUMMARY_VERSION = 1,
};

/* Appends all that follows the format's magic. */
void lag_summary_encode(const struct lag_summary *summary, lag_buffer *into);

/* Checks every byte that a replay will trust. Adds all of the parts, or none. */
struct lag_error *lag_summary_decode(struct lag_text bytes, const char *name, lag_parts *parts);
