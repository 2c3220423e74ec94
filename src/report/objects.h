/* A run's spans as a tree or as JSON Lines, and its type graph. */
#pragma once

#include "model/run.h"
#include "report/output.h"

/* Under each span, only the `most` longest children of each type are shown. */
void lag_write_tree(struct lag_output *output, const struct lag_run *run, size_t most);

/* One line for a span: its name, times, outcome and resources. */
void lag_write_span_heading(struct lag_output *output, const struct lag_run *run, uint32_t span);

/* Ids count on from `first_id`. The run's marks, if it has any, become each object's records. */
void lag_write_objects_json(struct lag_output *output, const struct lag_run *run,
                            const lag_sources *sources, uint64_t first_id, size_t most);

/* The types of any number of runs, joined by name. A zeroed graph is empty. */
struct lag_type_graph {
    LAG_VECTOR(struct lag_type) types;
    LAG_VECTOR(struct lag_type_link) links;
    struct lag_arena arena;
};

void lag_type_graph_add(struct lag_type_graph *graph, const struct lag_run *run);
void lag_type_graph_deinit(struct lag_type_graph *graph);
void lag_write_types(struct lag_output *output, const struct lag_type_graph *graph, size_t most);
void lag_write_types_json(struct lag_output *output, const struct lag_type_graph *graph,
                          size_t most);
void lag_write_types_dot(struct lag_output *output, const struct lag_type_graph *graph);
