/* Changes to a run, and what they would do. */
#pragma once

#include "base/clock.h"
#include "base/vector.h"

enum lag_change_kind {
    LAG_CHANGE_FASTER,
    LAG_CHANGE_LEVEL,    /* what takes longer than its median is cut to that */
    LAG_CHANGE_COLOCATE, /* what two workers send each other takes no time */
};

enum lag_target {
    LAG_TARGET_ANY,
    LAG_TARGET_OPERATOR,
    LAG_TARGET_TYPE,
    LAG_TARGET_WORKER,
    LAG_TARGET_SPAN,
    LAG_TARGET_COUNT,
};

/* Its names are shell patterns, and are borrowed. */
struct lag_change {
    enum lag_change_kind kind;
    enum lag_target target;
    const char *name;
    const char *other; /* the second worker */
    double factor;     /* for the time that it takes */
    bool has_matched;
};

typedef LAG_VECTOR(struct lag_change) lag_changes;

const char *lag_target_name(enum lag_target target);

/* Whether it is about the thing of that kind and name, which may be NULL. */
bool lag_change_names(const struct lag_change *change, enum lag_target target, const char *name);

/* Whether it co-locates those two. */
bool lag_change_joins(const struct lag_change *change, const char *worker, const char *other);

struct lag_curve_point {
    uint32_t slots;
    double resources;
    lag_time predicted;
};

/* For one type of request. */
struct lag_latency_change {
    char *request;
    uint64_t count;
    lag_time median[2]; /* before, and after */
    lag_time tail[2];   /* p99 */
};

struct lag_prediction {
    lag_time actual;
    lag_time replayed;  /* with nothing changed */
    lag_time predicted; /* the actual time, less what the replay gains */
    uint32_t slots;     /* 0 unless it was scheduled again */
    uint32_t resources;
    LAG_VECTOR(struct lag_curve_point) curve;
    LAG_VECTOR(struct lag_latency_change) latencies; /* for traces; the times above are then sums */
};

static inline double lag_replay_error(const struct lag_prediction *prediction)
{
    return prediction->actual
               ? (double)(prediction->replayed - prediction->actual) / (double)prediction->actual
               : 0;
}

void lag_prediction_deinit(struct lag_prediction *prediction);
