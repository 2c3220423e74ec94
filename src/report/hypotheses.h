/* What `variance` prints. */
#pragma once

#include "model/path.h"
#include "report/output.h"

void lag_write_hypothesis(struct lag_output *output, const struct lag_paths *paths,
                          const struct lag_hypothesis *hypothesis, const struct lag_places *places);
void lag_write_hypothesis_json(struct lag_output *output, const struct lag_paths *paths,
                               const struct lag_hypothesis *hypothesis, const lag_sources *sources);

/* The fields from `attribute` to `mean_without_s`. */
void lag_json_correlate(struct lag_output *output, const struct lag_correlate *correlate);
