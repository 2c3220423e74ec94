#include "analysis/dataflow/graph.h"

/* The nodes within a window have numbers that follow each other. */
static void number_nodes(struct lag_snapshot *snapshot)
{
    uint32_t first = LAG_NONE;

    lag_for_each (edge, &snapshot->edges) {
        if (edge->is.end < snapshot->end)
            first = LAG_MIN(first, edge->head);
    }

    snapshot->node_count = snapshot->lane_count * 2;
    lag_for_each (edge, &snapshot->edges) {
        uint32_t shift = snapshot->lane_count * 2 - first;
        uint32_t receiver = edge->is.to == LAG_NONE ? edge->is.lane : edge->is.to;

        edge->tail = edge->is.start > snapshot->start ? edge->tail + shift : edge->is.lane;
        edge->head =
            edge->is.end < snapshot->end ? edge->head + shift : snapshot->lane_count + receiver;
        edge->is.start = LAG_MAX(edge->is.start, snapshot->start);
        edge->is.end = LAG_MIN(edge->is.end, snapshot->end);
        snapshot->node_count = LAG_MAX(snapshot->node_count, edge->head + 1);
    }
}

/* Returns whether it reaches past the window. */
static inline bool take_edge(struct lag_snapshot *snapshot, const struct lag_edge *edge)
{
    if (edge->is.end > snapshot->start)
        lag_push(&snapshot->edges, *edge);
    return edge->is.end > snapshot->end;
}

const struct lag_snapshot *lag_cut_window(struct lag_cutter *cutter, lag_time start, lag_time end)
{
    const struct lag_activity_graph *graph = cutter->graph;
    struct lag_snapshot *snapshot = &cutter->snapshot;
    size_t kept = 0;

    *snapshot = (struct lag_snapshot){graph->activities, start, end,
                                      (uint32_t)graph->activities->worker_of.count,
                                      .edges = snapshot->edges};
    snapshot->edges.count = 0;
    lag_for_each (index, &cutter->crossing) {
        if (take_edge(snapshot, &graph->edges.items[*index]))
            cutter->crossing.items[kept++] = *index;
    }
    cutter->crossing.count = kept;

    for (; cutter->next < graph->edges.count && graph->edges.items[cutter->next].is.start < end;
         cutter->next++) {
        if (take_edge(snapshot, &graph->edges.items[cutter->next]))
            lag_push(&cutter->crossing, (uint32_t)cutter->next);
    }
    number_nodes(snapshot);
    return snapshot;
}

void lag_cutter_deinit(struct lag_cutter *cutter)
{
    free(cutter->crossing.items);
    free(cutter->snapshot.edges.items);
}
