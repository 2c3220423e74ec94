/* Groups of requests that have the same critical path. */
#pragma once

#include "model/path.h"
#include "report/output.h"

void lag_write_path_group(struct lag_output *output, const struct lag_paths *paths,
                          const struct lag_path_group *group);
void lag_write_path_group_json(struct lag_output *output, const struct lag_paths *paths,
                               const struct lag_path_group *group, const lag_sources *sources);
