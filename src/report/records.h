/* Records and sources. */
#pragma once

#include "model/record.h"
#include "report/output.h"

/* `label` says where the record is. Returns whether writing still works. */
bool lag_write_record(struct lag_output *output, const char *label, size_t label_width,
                      const struct lag_record *record);

/* Leaves the item open, so that the caller can add to it. */
void lag_write_record_fields(struct lag_output *output, const struct lag_source *source,
                             const struct lag_record *record);

void lag_write_sources(struct lag_output *output, const lag_sources *sources, size_t most);
void lag_write_sources_json(struct lag_output *output, const lag_sources *sources, size_t most);

/* A level in a column of its own, coloured by how bad it is. */
void lag_put_level(struct lag_output *output, enum lag_level level);
