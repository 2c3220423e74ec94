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

/*
 * Two series in time. Any two that drift or swing slowly seem to go together, so only what is new
 * at each step is kept of them (prewhitening, after Box and Jenkins). A zeroed pair is empty.
 */
struct lag_paired_series {
    lag_samples drivers;
    lag_samples outcomes;
};

/* Each stretch that is added has a level of its own. Its two series are equally long. */
void lag_add_paired_series(struct lag_paired_series *pair, const lag_samples *drivers,
                           const lag_samples *outcomes);

/* Of a link as clear between unrelated series. */
double lag_chance_of_series(const struct lag_paired_series *pair);

void lag_paired_series_deinit(struct lag_paired_series *pair);

/* The multiple of a standard error that is as rare as `z` of a known deviation. Student's t,
 * nearly. */
double lag_student_of(double z, double freedom);
