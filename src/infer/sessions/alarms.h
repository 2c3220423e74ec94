/* Numbers that fall due at given times. Those of one tick of 67 ms are handed out together. */
#pragma once

#include "base/heap.h"
#include "base/map.h"

#define LAG_TICK ((lag_time)1 << 26)

/* A zeroed one is empty. */
struct lag_alarms {
    lag_time_heap ticks;
    struct lag_map list_of_tick;
    LAG_VECTOR(lag_indexes) lists;
    lag_indexes unused_lists;
};

/* The start of its tick. */
static inline lag_time lag_tick_of(lag_time time)
{
    return time == LAG_END_OF_TIME ? time : time & -LAG_TICK;
}

/* LAG_END_OF_TIME if there is none. */
static inline lag_time lag_first_tick(const struct lag_alarms *alarms)
{
    return alarms->ticks.count ? alarms->ticks.items[0] : LAG_END_OF_TIME;
}

void lag_set_alarm(struct lag_alarms *alarms, lag_time tick, uint32_t number);

/* Takes off some numbers of the first tick, which must exist. Returns how many. */
size_t lag_take_alarms(struct lag_alarms *alarms, size_t most, uint32_t *ret);

void lag_alarms_deinit(struct lag_alarms *alarms);
