/* Critical paths, and what is concluded from many of them. These borrow from their run. */
#pragma once

#include "model/picture.h"
#include "model/run.h"

/* A span on a path, and the time for which the root waited for it and for nothing below it. */
struct lag_step {
    uint32_t span;
    lag_time self;
    lag_time length; /* with the steps below it */
};

/* Its steps are in the order in which they come onto it, and add up to the root's duration. */
struct lag_path {
    uint32_t root;
    uint32_t first_step;
    uint32_t step_count;
};

/* What one operation holds of the paths of one type of request. */
struct lag_operation_share {
    uint32_t example; /* the span in which it held most */
    lag_time mean;
    double of_time;
    double of_variance; /* its covariance with the whole, so that these add up to 1 */
    double deviation;
    size_t paths; /* on which it lies */
    size_t steps;
};

struct lag_request_type {
    lag_indexes paths;
    lag_time mean;
    lag_time median;
    lag_time p99;
    double deviation;
    LAG_VECTOR(struct lag_operation_share) shares; /* by time, most first */
    struct lag_map share_of;                       /* by operation */
    struct lag_request_type *core; /* without the few requests that swamp its variance; or NULL */
    size_t left_out;               /* by a core */
    bool is_minor; /* so many types take more time that it is not worth costly tests */
};

typedef LAG_VECTOR(struct lag_request_type) lag_request_types;

struct lag_paths {
    const struct lag_run *run;
    LAG_VECTOR(struct lag_path) paths; /* in order of start */
    LAG_VECTOR(struct lag_step) steps;
    lag_request_types types; /* by total time, most first */
};

/* A chain of operations from a root. Its caller comes before it. */
struct lag_frame {
    uint32_t caller; /* or LAG_NONE */
    uint32_t depth;  /* from 1 */
    uint32_t example;
    uint32_t spans;
    double self; /* on all critical paths together */
    double total;
};

typedef LAG_VECTOR(struct lag_frame) lag_frames;

enum {
    /* What lies deeper counts for the frame at this depth. */
    LAG_MOST_FRAMES = 256,
};

/* An attribute that goes with the time in an operation. */
struct lag_correlate {
    char *key;        /* NULL if there is none */
    char *value;      /* under which it is slow: "eu-west", or "at least 5" */
    char *rival;      /* another condition that fits as well, or NULL */
    uint32_t holder;  /* a span that has it */
    uint32_t example; /* a slow span of the operation under it, or LAG_NONE */
    double explained; /* the share of the operation's variance */
    double chance;    /* of so clear a link among the keys tried, if none had one */
    lag_time mean_with;
    lag_time mean_without;
    struct lag_picture picture; /* of the outcomes: against the key, or in time if there is none */
    bool holds_stalls; /* it explains when they come, however little of the variance that is */
    bool is_counter;   /* and no attribute */
};

enum lag_hypothesis_kind {
    LAG_HYPOTHESIS_ERRATIC,
    LAG_HYPOTHESIS_STEADY,
    LAG_HYPOTHESIS_TOO_FEW,
};

struct lag_hypothesis {
    enum lag_hypothesis_kind kind;
    const struct lag_request_type *type;
    const struct lag_operation_share *share; /* NULL when there are too few */
    size_t groups;                           /* of requests with the same path */
    double between_groups;                   /* the share of the variance */
    bool rests_on_few; /* without the slowest few requests it would not stand */
    lag_time excess;   /* for a request: beyond the usual time, or that without the attribute */
    struct lag_correlate correlate;
};

typedef LAG_VECTOR(struct lag_hypothesis) lag_hypotheses;

/* The requests of one type that have the same critical path. */
struct lag_path_group {
    const struct lag_request_type *type;
    struct lag_request_type own; /* measured as if they were a type */
    bool varies;
    bool is_slow;
    lag_time mean_of_rest; /* of the type's other requests; 0 if there are none */

    /* The operation that holds most of the variance, or in a slow group most of the excess. */
    const struct lag_operation_share *share;
    struct lag_correlate correlate;
};

typedef LAG_VECTOR(struct lag_path_group) lag_path_groups;

enum {
    LAG_LEAST_REQUESTS_FOR_VARIANCE = 30,
};

/* Equal for spans that do the same thing. */
static inline uint64_t lag_operation_key(const struct lag_run *run, uint32_t span)
{
    return lag_pair(span < run->traced.count ? LAG_NONE : run->spans.type[span],
                    run->spans.operation[span]);
}

/* "service:name", or for an inferred span its type. To be freed. */
char *lag_operation_label(const struct lag_run *run, uint32_t span);

/* Likewise. Inferred kinds of work have no names, so the span tells its own from the others. */
char *lag_kind_label(const struct lag_run *run, uint32_t span, bool has_other_kinds);

/* The label of its root. To be freed. */
char *lag_request_label(const struct lag_paths *paths, const struct lag_request_type *type);

/* What the operation of that span holds of the type. NULL if it is on none of its paths. */
const struct lag_operation_share *lag_share_of(const struct lag_run *run,
                                               const struct lag_request_type *type, uint32_t span);

/* The span that best shows it. It must have a share. */
uint32_t lag_hypothesis_example(const struct lag_hypothesis *hypothesis);

void lag_correlate_deinit(struct lag_correlate *correlate);
void lag_request_types_deinit(lag_request_types *types);
void lag_path_groups_deinit(lag_path_groups *groups);
void lag_paths_deinit(struct lag_paths *paths);
void lag_hypotheses_deinit(lag_hypotheses *hypotheses);
