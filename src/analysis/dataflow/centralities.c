/* Load, and two centralities of random walks. A source is joined to where paths start, and a sink
 * to where they end. */
#include <cs.h>
#include <math.h>

#include "analysis/dataflow/participation.h"

/* The chance that a walk from the source, which picks evenly at each fork, passes each node. To be
 * freed. */
static double *walk(struct lag_participation *participation, const bool *is_live)
{
    const struct lag_snapshot *snapshot = participation->snapshot;
    const struct lag_edge *edges = snapshot->edges.items;
    LAG_AUTO_FREE uint32_t *forks = lag_new_array(uint32_t, snapshot->node_count);
    double *chance = lag_new_array(double, snapshot->node_count);
    double starts = 0;

    for (size_t i = 0; i < snapshot->edges.count; i++)
        forks[edges[i].tail] += is_live[i];
    for (uint32_t lane = 0; lane < snapshot->lane_count; lane++)
        starts += forks[lane] > 0;
    for (uint32_t lane = 0; lane < snapshot->lane_count; lane++)
        chance[lane] = forks[lane] ? 1 / starts : 0;

    for (size_t i = 0; i < snapshot->edges.count; i++) {
        participation->scores.items[i] =
            is_live[i] ? chance[edges[i].tail] / forks[edges[i].tail] : 0;
        chance[edges[i].head] += participation->scores.items[i];
    }
    return chance;
}

void lag_score_load(struct lag_participation *participation, const bool *is_live)
{
    free(walk(participation, is_live));
}

/* The window's length over the mean time until the walk, which starts again at the sink, first
 * reaches the edge's head. */
void lag_score_walk_closeness(struct lag_participation *participation, const bool *is_live)
{
    const struct lag_snapshot *snapshot = participation->snapshot;
    LAG_AUTO_FREE double *chance = walk(participation, is_live);

    for (size_t i = 0; i < snapshot->edges.count; i++) {
        const struct lag_edge *edge = &snapshot->edges.items[i];
        double elapsed =
            (double)(edge->is.end - snapshot->start) / (double)(snapshot->end - snapshot->start);
        double missed = LAG_MAX(1 - chance[edge->head], 0);

        participation->scores.items[i] =
            is_live[i] ? chance[edge->head] / (missed + elapsed * chance[edge->head]) : 0;
    }
}

struct circuit {
    cs_dl *laplacian; /* its upper triangle. The sink is the ground, and has no row */
    uint32_t *row_of; /* by node. The source has row 0 */
    uint32_t rows;
};

static void enter(struct circuit *circuit, uint32_t row, uint32_t column, double value)
{
    if (!cs_dl_entry(circuit->laplacian, LAG_MIN(row, column), LAG_MAX(row, column), value))
        lag_out_of_memory();
}

static void connect(struct circuit *circuit, uint32_t one, uint32_t other)
{
    enter(circuit, one, one, 1);
    enter(circuit, other, other, 1);
    enter(circuit, one, other, -1);
}

static uint32_t row_for(struct circuit *circuit, uint32_t node, uint32_t lane_count)
{
    if (circuit->row_of[node] != LAG_NONE)
        return circuit->row_of[node];

    circuit->row_of[node] = circuit->rows++;
    if (node < lane_count)
        connect(circuit, 0, circuit->row_of[node]);
    else if (node < lane_count * 2)
        enter(circuit, circuit->row_of[node], circuit->row_of[node], 1);
    return circuit->row_of[node];
}

/* Newman's: the current through each edge when one unit flows, with no regard for the direction of
 * time. */
void lag_score_walk_betweenness(struct lag_participation *participation, const bool *is_live)
{
    const struct lag_snapshot *snapshot = participation->snapshot;
    const struct lag_edge *edges = snapshot->edges.items;
    LAG_AUTO_FREE uint32_t *row_of = lag_new_indexes(snapshot->node_count);
    struct circuit circuit = {cs_dl_spalloc(0, 0, 1, true, true), row_of, 1};

    for (size_t i = 0; i < snapshot->edges.count; i++) {
        if (is_live[i])
            connect(&circuit, row_for(&circuit, edges[i].tail, snapshot->lane_count),
                    row_for(&circuit, edges[i].head, snapshot->lane_count));
    }

    LAG_AUTO_FREE double *voltage = lag_new_array(double, circuit.rows);
    cs_dl *matrix = cs_dl_compress(circuit.laplacian);

    /* Every row is joined to the ground, so only a lack of memory can make this fail. */
    voltage[0] = 1;
    if (!cs_dl_dupl(matrix) || !cs_dl_cholsol(1, matrix, voltage))
        lag_out_of_memory();
    for (size_t i = 0; i < snapshot->edges.count; i++)
        participation->scores.items[i] =
            is_live[i] ? fabs(voltage[row_of[edges[i].tail]] - voltage[row_of[edges[i].head]]) : 0;
    cs_dl_spfree(matrix);
    cs_dl_spfree(circuit.laplacian);
}
