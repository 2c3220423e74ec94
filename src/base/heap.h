/* Times, of which the earliest is always the first item. */
#pragma once

#include "base/clock.h"
#include "base/vector.h"

typedef LAG_VECTOR(lag_time) lag_time_heap;

void lag_heap_add(lag_time_heap *heap, lag_time time);

/* There must be one. */
lag_time lag_heap_take(lag_time_heap *heap);
