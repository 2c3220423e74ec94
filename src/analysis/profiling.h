/* Making profiles, and telling a change from noise. */
#pragma once

#include "model/profile.h"

void lag_add_to_profile(struct lag_profile *profile, const struct lag_run *run);

/* The mean time that a request spends in an entry. */
struct lag_estimate {
    uint64_t requests;
    double mean;
    size_t stretches;
    bool lacks_outlier; /* one stretch was far slower than the rest, and counts as the next does */
    double error;       /* the standard error; NAN if there are too few requests to tell */
};

/* `whole` is the entry of the request itself. `entry` may be NULL, and then took no time. */
struct lag_estimate lag_estimate_of(const struct lag_profile_entry *whole,
                                    const struct lag_profile_entry *entry);
