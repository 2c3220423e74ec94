/*
 * What was read from a log, as the manifest keeps it. The traces of one run have most of their
 * environment in common, so each is deflated against an earlier one, the sample.
 */
#pragma once

#include "server/store/store.h"

enum lag_reading_kind {
    LAG_READING_CHECKPOINT,
    LAG_READING_PROPERTIES,
};

/* Within a change. Readings with the same `label` share samples; NULL is for one like no other. */
void lag_keep_reading(struct lag_store *store, int64_t log, enum lag_reading_kind kind,
                      const char *label, struct lag_text bytes);

/* Leaves the buffer empty if there is none. */
void lag_recall_reading(struct lag_store *store, int64_t log, enum lag_reading_kind kind,
                        lag_buffer *ret);
