/* How strongly one series goes with another. The tests use ranks, so that no outlier can sway them.
 */
#pragma once

#include "base/statistics.h"

struct lag_association {
    double explained; /* the share of the outcomes' variance */
    double chance;    /* of a link as clear between unrelated series */
    bool rises;       /* for numbers: the outcome grows with them */
};

/* By Spearman's correlation. The series are equally long. */
struct lag_association lag_associate_numbers(const lag_samples *numbers,
                                             const lag_samples *outcomes);

/* By the test of Kruskal and Wallis. Each outcome has a group below `group_count`, and none is
 * empty. */
struct lag_association lag_associate_groups(const uint32_t *groups, size_t group_count,
                                            const lag_samples *outcomes);

/* The share of the variance that lies between the groups: eta squared. */
double lag_share_between(const uint32_t *groups, size_t group_count, const lag_samples *outcomes);
