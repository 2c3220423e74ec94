/* Where and when the values of a key occur. A value may be used by one request after another. */
#pragma once

#include "infer/requests/stitching.h"

/* A segment that has the value. */
struct lag_occurrence {
    uint64_t value;
    lag_time start;
    lag_time end;
    uint32_t segment;
    uint32_t site; /* that prints it */
    bool opens_use;
};

typedef LAG_VECTOR(struct lag_occurrence) lag_occurrences;

/* By value, and then time. */
void lag_list_occurrences(struct lag_stitching *stitching, uint32_t key, lag_occurrences *ret);

size_t lag_end_of_use(const lag_occurrences *all, size_t first);
