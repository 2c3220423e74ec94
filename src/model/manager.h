/*
 * A manager hands tasks to workers, one at a time. This is what is known of one: what it said of
 * itself from time to time, and what its tasks cost. Quantities are doubles, and NAN where they are
 * not told. Durations count nanoseconds, and sizes bytes.
 */
#pragma once

#include "base/strings.h"
#include "model/source.h"

enum lag_gauge {
    LAG_GAUGE_WORKERS,
    LAG_GAUGE_IDLE_WORKERS,
    LAG_GAUGE_WAITING, /* tasks */
    LAG_GAUGE_RUNNING,
    LAG_GAUGE_CORES,
    LAG_GAUGE_CORES_USED,
    LAG_GAUGE_MEMORY,
    LAG_GAUGE_MEMORY_USED,
    LAG_GAUGE_DISK,
    LAG_GAUGE_DISK_USED,

    /* These count from the manager's start. */
    LAG_GAUGE_DONE, /* with those that failed */
    LAG_GAUGE_FAILED,
    LAG_GAUGE_EXECUTION, /* on the workers */

    /* So do these, which are all of the manager's own time. */
    LAG_GAUGE_SENDING,
    LAG_GAUGE_RECEIVING,
    LAG_GAUGE_MESSAGES,
    LAG_GAUGE_BOOKKEEPING,
    LAG_GAUGE_SCHEDULING,
    LAG_GAUGE_APPLICATION,
    LAG_GAUGE_POLLING,
    LAG_GAUGE_COUNT,
};

struct lag_manager_reading {
    lag_time time;
    struct lag_place place;
    double values[LAG_GAUGE_COUNT];
};

typedef LAG_VECTOR(struct lag_manager_reading) lag_manager_readings;

/* One finished task, or the sum of all that finished between two readings. */
struct lag_task_time {
    lag_time start; /* both may be LAG_NO_TIME */
    lag_time end;
    double count;
    double execution;
    double transfer;
    double output; /* the part of that in which results came back */
    double think;
    double leftover;   /* of its time on a worker, beyond execution and transfer */
    double cores;      /* of one task */
    uint32_t category; /* or LAG_NONE */
    bool is_only_load; /* as one that failed is: it has no say in a capacity */
    bool is_rough;     /* its execution includes waiting for the manager */
    struct lag_place place;
};

struct lag_manager {
    char *name;       /* or NULL */
    char *address;    /* by which a catalog knows it; NULL in a log of its own */
    lag_time start;   /* LAG_NO_TIME for a table of tasks */
    bool has_own_log; /* among those that were joined */
    bool lists_tasks; /* one by one; else they are made from the readings */
    struct lag_strings categories;
    lag_manager_readings readings;
    LAG_VECTOR(struct lag_task_time) tasks;

    /* Workers, tasks and cores at each change, where the spans of a run tell. */
    lag_manager_readings load;
};

typedef LAG_VECTOR(struct lag_manager) lag_managers;

/* With no gauge told. */
struct lag_manager_reading lag_blank_reading(lag_time time, struct lag_place place);

/* The sum of those from `first` to `last` that are told. */
double lag_sum_gauges(const struct lag_manager_reading *reading, enum lag_gauge first,
                      enum lag_gauge last);

/* It only grows, and orders readings more finely than a catalog's whole seconds do. */
static inline double lag_manager_age(const struct lag_manager_reading *reading)
{
    return lag_sum_gauges(reading, LAG_GAUGE_SENDING, LAG_GAUGE_POLLING);
}

/*
 * Moves the readings and tasks of one log's manager to the same manager in `all`. `index` is where
 * that is, or LAG_NONE to look for it or add it. Returns its index.
 */
uint32_t lag_join_manager(lag_managers *all, uint32_t index, struct lag_manager *part);

/* Puts readings and tasks in order of time, and drops readings that repeat another. */
void lag_settle_manager(struct lag_manager *manager);

struct lag_manager lag_copy_manager(const struct lag_manager *manager);
void lag_manager_deinit(struct lag_manager *manager);
void lag_managers_deinit(lag_managers *managers);
