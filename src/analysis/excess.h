/* Finds the measurement that sets some spans apart from their peers. */
#pragma once

#include "model/run.h"

enum lag_side {
    LAG_SIDE_NEITHER,
    LAG_SIDE_SUSPECT,
    LAG_SIDE_PEER,
};

struct lag_excess {
    const struct lag_attribute *largest; /* among the suspects; NULL when nothing sets them apart */
    double suspects;                     /* their median */
    double peers;                        /* the quantile that was asked for */
};

/*
 * `sides` has an entry for each span. The suspects' median must be twice that quantile of the
 * peers. Bytes are preferred to counts, and then the largest amount.
 */
struct lag_excess lag_find_excess(const struct lag_run *run, const uint8_t *sides,
                                  double peer_quantile);
