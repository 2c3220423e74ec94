/*
 * The capacity of a manager: how many tasks at once keep it busy, so that more workers add nothing.
 * Quantities are as in model/manager.h. A capacity is infinite if tasks cost the manager nothing.
 */
#pragma once

#include "base/units.h"
#include "model/manager.h"

/* The weight of the latest task in the moving average. */
#define LAG_DEFAULT_ALPHA 0.05

struct lag_capacity_options {
    double alpha;
    double worker_cores; /* 0 to go by the workers that there were */
    double most_workers; /* 0 for no limit */
};

/* What holds the tasks back. */
enum lag_bound {
    LAG_BOUND_UNKNOWN,
    LAG_BOUND_BY_MANAGER,
    LAG_BOUND_BY_WORKERS,
    LAG_BOUND_BY_NEITHER,
};

enum lag_tip {
    LAG_TIP_NO_WORKERS,
    LAG_TIP_NOTHING_FITS,
    LAG_TIP_MORE_WORKERS,
    LAG_TIP_FEWER_WORKERS,
    LAG_TIP_TRANSFERS,
    LAG_TIP_THINKING,
    LAG_TIP_RUN_LOCALLY,
    LAG_TIP_NO_TASKS,
    LAG_TIP_COUNT,
};

/* Of one category's tasks, or of all that finished in a stretch of time. */
struct lag_capacity {
    lag_time start; /* both are LAG_NO_TIME for tasks without times */
    lag_time end;
    LAG_VECTOR(const char *) categories; /* borrowed from the manager */
    double tasks;                        /* that succeeded */
    struct lag_place example;            /* the task that cost the manager most */

    /* The means of those tasks. */
    double execution;
    double transfer;
    double think;
    double cores;
    double output_share; /* of the transfer */
    bool is_rough;       /* execution includes waiting for the manager, so capacities read high */

    /* In tasks at once. */
    double capacity;
    double low;  /* if all of a task's leftover time were the manager's */
    double high; /* without think time */
    double moving;

    /* Of the time from start to end, by tasks of any category and outcome. */
    double transfer_share;
    double think_share;
    double occupancy; /* of the workers' cores */

    double workers;
    double slots;  /* for such tasks */
    double demand; /* in tasks that wait or run: the most for a category, else the last */
    enum lag_bound bound;

    /* The factory's rule. */
    double tasks_of_a_worker;
    double worker_limit; /* by the capacity and the user's maximum */
    double recommended;  /* and by the demand */

    /* Only for a stretch of time. */
    struct lag_manager_reading status;
    struct lag_manager_reading spent; /* what the counting gauges gained up to it */
    bool tips[LAG_TIP_COUNT];
};

typedef LAG_VECTOR(struct lag_capacity) lag_capacities;

void lag_capacity_deinit(struct lag_capacity *capacity);
void lag_capacities_deinit(lag_capacities *capacities);

/* The share of its time in which the manager was busy. */
double lag_manager_load(const struct lag_capacity *capacity);

/* Whether the latest tasks are so unlike the rest that one figure misleads. */
bool lag_capacity_has_changed(const struct lag_capacity *capacity);

/* "render", "render and pack", "render and 4 more"; "all tasks" for none. To be freed. */
char *lag_name_categories(const struct lag_capacity *capacity);

/* To two digits, as no more are known. */
struct lag_phrase lag_say_capacity(double capacity);

/* NULL for LAG_BOUND_UNKNOWN. */
const char *lag_bound_name(enum lag_bound bound);

/* Sentences on what held the tasks back, and what to do about it. To be freed. */
char *lag_describe_bound(const struct lag_capacity *capacity);

const char *lag_tip_name(enum lag_tip tip);

/* What is so, and what to do. To be freed. */
char *lag_describe_tip(const struct lag_capacity *capacity, enum lag_tip tip);
