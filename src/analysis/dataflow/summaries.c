/* Sums the edges' shares by type, worker, operator and channel. */
#include "analysis/dataflow/participation.h"
#include "base/map.h"

struct summer {
    struct lag_participation *participation;
    uint32_t *index_of[LAG_ASPECT_COMMUNICATION]; /* by id */
    struct lag_map index_of_channel;
    struct lag_map has_run; /* by operator and worker */
};

static inline struct lag_participant *add_to(lag_participants *list, uint32_t *index,
                                             struct lag_participant part)
{
    if (*index == LAG_NONE) {
        *index = (uint32_t)list->count;
        lag_push(list, part);
    } else {
        list->items[*index].share += part.share;
        list->items[*index].time += part.time;
    }
    return &list->items[*index];
}

static inline struct lag_participant *add_by_id(struct summer *summer, enum lag_aspect aspect,
                                                uint32_t id, struct lag_participant part)
{
    part.id = id;
    return add_to(&summer->participation->summaries[aspect], &summer->index_of[aspect][id], part);
}

static void add_edge(struct summer *summer, const struct lag_edge *edge, double score)
{
    struct lag_participation *participation = summer->participation;
    const uint32_t *worker_of = participation->snapshot->activities->worker_of.items;
    double length = (double)lag_edge_length(edge);
    struct lag_participant part = {worker_of[edge->is.lane],
                                   .share = score * length * participation->scale,
                                   .time = lag_is_waiting(edge) ? 0 : length};

    participation->busy_time += part.time;
    add_by_id(summer, LAG_ASPECT_ACTIVITY, edge->is.type, part);
    if (edge->is.to != LAG_NONE) {
        part.to = worker_of[edge->is.to];
        add_to(&participation->summaries[LAG_ASPECT_COMMUNICATION],
               lag_map_at(&summer->index_of_channel, lag_pair(part.id, part.to), LAG_NONE), part);
        return;
    }

    add_by_id(summer, LAG_ASPECT_STRAGGLER, part.id, part);
    if (edge->is.operator_id != LAG_NONE && !lag_is_waiting(edge))
        add_by_id(summer, LAG_ASPECT_OPERATOR, edge->is.operator_id, part)->workers +=
            lag_map_tally(&summer->has_run, lag_pair(edge->is.operator_id, part.id)) == 1;
}

static int compare_participants(const void *a, const void *b, void *context)
{
    const struct lag_participant *left = a;
    const struct lag_participant *right = b;

    int order = LAG_COMPARE(right->share, left->share);

    order = order ?: LAG_COMPARE(right->time, left->time);
    return order ?: LAG_COMPARE(lag_pair(left->id, left->to), lag_pair(right->id, right->to));
}

static void sum_up(struct lag_participation *participation)
{
    const struct lag_snapshot *snapshot = participation->snapshot;
    const struct lag_activities *activities = snapshot->activities;
    struct summer summer = {participation,
                            {lag_new_indexes(lag_strings_count(&activities->types)),
                             lag_new_indexes(lag_strings_count(&activities->workers)),
                             lag_new_indexes(lag_strings_count(&activities->operators))}};
    double weight = 0;

    for (size_t i = 0; i < snapshot->edges.count; i++)
        weight +=
            participation->scores.items[i] * (double)lag_edge_length(&snapshot->edges.items[i]);
    participation->scale = weight > 0 ? 1 / weight : 0;
    participation->busy_time = 0;
    for (enum lag_aspect aspect = 0; aspect < LAG_ASPECT_COUNT; aspect++)
        participation->summaries[aspect].count = 0;

    for (size_t i = 0; i < snapshot->edges.count; i++)
        add_edge(&summer, &snapshot->edges.items[i], participation->scores.items[i]);
    for (enum lag_aspect aspect = 0; aspect < LAG_ASPECT_COUNT; aspect++)
        lag_sort(&participation->summaries[aspect], compare_participants, NULL);

    for (size_t i = 0; i < LAG_COUNT_OF(summer.index_of); i++)
        free(summer.index_of[i]);
    lag_map_deinit(&summer.index_of_channel);
    lag_map_deinit(&summer.has_run);
}

void lag_measure_participation(const struct lag_snapshot *snapshot, enum lag_metric metric,
                               struct lag_participation *ret)
{
    static void (*const scorers[LAG_METRIC_COUNT])(struct lag_participation *, const bool *) = {
        NULL, lag_score_load, lag_score_walk_betweenness, lag_score_walk_closeness};
    LAG_AUTO_FREE bool *is_live = lag_new_array(bool, snapshot->edges.count);

    ret->snapshot = snapshot;
    ret->metric = metric;
    lag_reserve(&ret->scores, snapshot->edges.count + 1);
    ret->scores.count = snapshot->edges.count;

    lag_count_paths(ret, is_live);
    if (scorers[metric] && ret->has_path)
        scorers[metric](ret, is_live);
    sum_up(ret);
}
