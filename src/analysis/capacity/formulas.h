/* The steps that categories and stretches of time share. */
#pragma once

#include "analysis/capacity/capacity.h"

/* A manager or its workers are taken to be saturated from this share of the time. */
#define LAG_SATURATED 0.8

/* Tasks on their way to a result. */
struct lag_task_tally {
    struct lag_task_sums sums;
    double greatest_cost;
    struct lag_place example;
    lag_indexes categories;
};

void lag_tally_task(struct lag_task_tally *tally, const struct lag_task_time *task);
void lag_move_average(struct lag_task_sums *moving, const struct lag_task_time *task, double alpha);

double lag_capacity_of(const struct lag_task_sums *sums);
double lag_cores_of(const struct lag_task_sums *sums);

/* Fills in the means and the capacities, and makes all else unknown. It empties the tally. */
struct lag_capacity lag_close_tally(struct lag_task_tally *tally,
                                    const struct lag_manager *manager);

/* Applies the factory's rule to a capacity, for tasks and workers of so many cores. */
void lag_recommend_workers(struct lag_capacity *result, const struct lag_capacity_options *options,
                           double capacity, double task_cores, double worker_cores);

enum lag_bound lag_find_bound(const struct lag_capacity *result);
void lag_choose_tips(struct lag_capacity *result);
