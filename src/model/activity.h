/* What workers did, and the messages between them. After SnailTrail (Hoffmann and others, NSDI
 * 2018). */
#pragma once

#include "base/clock.h"
#include "base/strings.h"

/* The types that every set has, under these numbers. Only waiting means anything to an analysis. */
enum {
    LAG_TYPE_WAITING,
    LAG_TYPE_UNKNOWN,
};

/* So that no difference of two times overflows. */
#define LAG_FURTHEST_ACTIVITY (INT64_MAX / 2)

/* A message is sent at its start and received at its end. */
struct lag_activity {
    lag_time start;
    lag_time end;
    uint32_t lane;
    uint32_t to; /* the lane that receives it; LAG_NONE unless it is a message */
    uint32_t type;
    uint32_t operator_id; /* or LAG_NONE */
};

/* A lane does one thing at a time, and a worker has one lane or several. A zeroed set is empty. */
struct lag_activities {
    LAG_VECTOR(struct lag_activity) list; /* in any order; of two alike, the later counts */
    struct lag_strings workers;
    struct lag_strings types;
    struct lag_strings operators;
    lag_indexes worker_of;  /* by lane */
    lag_indexes first_lane; /* by worker */
    bool has_local_names;   /* which mean other workers in another file, as those of threads do */
};

uint32_t lag_add_lane(struct lag_activities *activities, struct lag_text worker);

/* The worker's first lane, which is added if need be. */
uint32_t lag_lane_of(struct lag_activities *activities, struct lag_text worker);

uint32_t lag_activity_type(struct lag_activities *activities, struct lag_text name);

/* LAG_NONE for an empty name. */
uint32_t lag_activity_operator(struct lag_activities *activities, struct lag_text name);

void lag_prefix_workers(struct lag_activities *activities, struct lag_text prefix);

/* Consumes `from`. Workers of the same name are the same. */
void lag_absorb_activities(struct lag_activities *into, struct lag_activities *from);

void lag_activities_deinit(struct lag_activities *activities);

static inline const char *lag_worker_name(const struct lag_activities *activities, uint32_t lane)
{
    return lag_string(&activities->workers, activities->worker_of.items[lane]);
}
