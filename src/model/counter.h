/* Time series from outside the logs and traces, such as the load of each host. */
#pragma once

#include "base/clock.h"

struct lag_counter_reading {
    lag_time time;
    double value;
};

struct lag_counter {
    char *name;                                      /* with its labels, as in "cpu (db-1)" */
    LAG_VECTOR(struct lag_counter_reading) readings; /* in order of time, one for each instant */
    size_t merged; /* readings that shared their instant with another */
    lag_time step; /* the usual time between two */
};

/* A zeroed collection is empty. */
struct lag_counters {
    LAG_VECTOR(struct lag_counter) list;
};

enum {
    LAG_LEAST_COUNTER_READINGS = 8,
};

/* The index of the first reading at or after that time. */
size_t lag_first_reading_from(const struct lag_counter *counter, lag_time time);

/* Orders the readings, and adds the rate of each counter that only grows. */
void lag_settle_counters(struct lag_counters *counters);

void lag_counters_deinit(struct lag_counters *counters);
