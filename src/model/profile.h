/* Where each type of request spends its time, by name, so that two inputs can be compared. */
#pragma once

#include "model/finding.h"

enum {
    /* Requests close in time are alike, so noise is judged from stretches of them. */
    LAG_PROFILE_STRETCHES = 10,
};

/* Time on the critical path, summed over the requests of each stretch. */
struct lag_profile_entry {
    uint32_t request;   /* among the names */
    uint32_t operation; /* likewise; LAG_NONE for the whole request */
    double sums[LAG_PROFILE_STRETCHES];
    uint64_t counts[LAG_PROFILE_STRETCHES]; /* only for a whole request */
    bool is_container; /* one inferred span by its name, with the time of all below it */
    lag_time most;
    struct lag_evidence example; /* that held the most */
};

/* A zeroed profile is empty. It outlives the runs that it was made from. */
struct lag_profile {
    struct lag_strings names;
    LAG_VECTOR(struct lag_profile_entry) entries;
    struct lag_map entry_of;
};

/* The operation is NULL for the whole request. The result is NULL if there is none. */
const struct lag_profile_entry *lag_profile_find(const struct lag_profile *profile,
                                                 const char *request, const char *operation);

/* The index of that entry, which is added if need be. */
uint32_t lag_profile_add(struct lag_profile *profile, const char *request, const char *operation);

void lag_profile_deinit(struct lag_profile *profile);
