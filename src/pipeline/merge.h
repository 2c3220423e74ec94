/* The records of all inputs as one sequence in order of time, in bounded memory. */
#pragma once

#include "pipeline/intake.h"

#define LAG_DEFAULT_SORT_MEMORY ((size_t)32 << 20)

/* Returns whether to go on. Both arguments are borrowed for the call. */
typedef bool lag_record_visitor(void *context, const struct lag_source *source,
                                const struct lag_record *record);

/*
 * Equal times keep the order of sources and lines. A record without a time stands before the first
 * of its source that has one. Returns how many records there were.
 */
uint64_t lag_merge_records(struct lag_intake *intake, size_t memory, lag_record_visitor *visit,
                           void *context);
