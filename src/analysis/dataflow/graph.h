/* From activities to their graph, and from that to its windows. docs/bottlenecks.md has the rules.
 */
#pragma once

#include "model/participation.h"

/* It starts at `start`, or with LAG_NO_TIME at the first activity. The activities must outlive it.
 */
void lag_build_activity_graph(const struct lag_activities *activities, lag_time start,
                              struct lag_activity_graph *ret);
void lag_activity_graph_deinit(struct lag_activity_graph *graph);

/* Cuts windows that follow each other. Zeroed but for its graph, it is ready. */
struct lag_cutter {
    const struct lag_activity_graph *graph;
    size_t next;
    lag_indexes crossing; /* the edges that reach past the last window */
    struct lag_snapshot snapshot;
};

/* The result holds until the next call. */
const struct lag_snapshot *lag_cut_window(struct lag_cutter *cutter, lag_time start, lag_time end);
void lag_cutter_deinit(struct lag_cutter *cutter);

/* The first multiple of `width` after `time`. */
static inline lag_time lag_next_boundary(lag_time time, lag_time width)
{
    return time - (time % width + width) % width + width;
}
