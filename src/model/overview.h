/* A run in figures that stay small however many spans it has. These borrow from their run. */
#pragma once

#include "model/path.h"

enum {
    LAG_TIME_BUCKETS = 120,
    LAG_HISTOGRAM_BINS = 40,
};

struct lag_spread {
    uint64_t count;
    lag_time lower_quartile;
    lag_time median;
    lag_time upper_quartile;
    lag_time p99;
    lag_time greatest;
    uint32_t slowest; /* a span, unless there are none */
};

struct lag_node_latency {
    uint32_t example; /* a span that was served there */
    uint32_t worker;  /* for inferred spans; else LAG_NONE */
    struct lag_spread spread;
};

/* The pieces of work that do one operation. */
struct lag_latencies {
    lag_indexes spans;
    double total;
    uint64_t failed;
    struct lag_spread spread;
    struct lag_spread buckets[LAG_TIME_BUCKETS]; /* by start, over the whole run */
    lag_time floor; /* the bins grow by one factor from here to the greatest, or to twice this */
    uint64_t bins[LAG_HISTOGRAM_BINS];
    LAG_VECTOR(struct lag_node_latency) nodes; /* slowest first */
};

/* The calls from one service to another. The caller is LAG_NONE for those from outside. */
struct lag_service_call {
    uint32_t caller; /* among the run's words */
    uint32_t callee;
    uint64_t count;
    uint64_t failed;
    double total;
    double critical; /* the callee's own time on critical paths */
};

struct lag_overview {
    struct lag_paths paths;
    lag_frames frames;
    LAG_VECTOR(struct lag_latencies) latencies; /* by total time, most first */
    size_t operations;                          /* of which only the costliest have latencies */
    LAG_VECTOR(struct lag_service_call) calls;  /* likewise */
};

void lag_overview_deinit(struct lag_overview *overview);
