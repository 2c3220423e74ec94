/* The four summaries of a window. */
#pragma once

#include "model/participation.h"
#include "report/output.h"

struct lag_window_view {
    const struct lag_participation *participation;
    const char *run; /* or NULL */
    bool is_provisional;
    size_t most; /* of each summary */
    bool with_edges;
};

void lag_write_bottlenecks(struct lag_output *output, const struct lag_window_view *view);

/* A line for each summary, for one window among many. */
void lag_write_bottlenecks_briefly(struct lag_output *output, const struct lag_window_view *view);

void lag_write_bottlenecks_json(struct lag_output *output, const struct lag_window_view *view);
