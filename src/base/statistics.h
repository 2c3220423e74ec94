/* Order statistics and shares. */
#pragma once

#include <stdbool.h>

#include "base/vector.h"

typedef LAG_VECTOR(double) lag_samples;

/* Interpolates between neighbours, in linear time. Reorders the samples; 0 when there are none. */
double lag_quantile(lag_samples *samples, double fraction);

static inline double lag_median(lag_samples *samples)
{
    return lag_quantile(samples, 0.5);
}

/* Whether `part` is at least that percentage of a `whole` that is not empty. */
static inline bool lag_at_least(uint64_t part, uint64_t whole, unsigned percent)
{
    return whole && part * 100 >= whole * percent;
}
