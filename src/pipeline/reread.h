/*
 * The resolver: from places back to the records there. Each file is opened once for a batch, also
 * when it is compressed, an archive or on a server. A file that has changed or gone is remarked on.
 */
#pragma once

#include "pipeline/intake.h"

/* `index` is that of the place. The record is borrowed for the call, and its line is not set. */
typedef void lag_record_found(void *context, size_t index, const struct lag_record *record);

void lag_reread(struct lag_intake *intake, const lag_sources *sources,
                const struct lag_place *places, size_t count, lag_record_found *found,
                void *context);
