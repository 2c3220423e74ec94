/* How much of a window's critical paths each edge holds, and three other ways to weigh that. */
#pragma once

#include "model/participation.h"

/* It borrows the snapshot. */
void lag_measure_participation(const struct lag_snapshot *snapshot, enum lag_metric metric,
                               struct lag_participation *ret);

/* Steps of that. Each sets the scores of the live edges: those that lie on some path. */
void lag_count_paths(struct lag_participation *participation, bool *is_live);
void lag_score_load(struct lag_participation *participation, const bool *is_live);
void lag_score_walk_betweenness(struct lag_participation *participation, const bool *is_live);
void lag_score_walk_closeness(struct lag_participation *participation, const bool *is_live);
