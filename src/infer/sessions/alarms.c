#include "infer/sessions/alarms.h"

enum {
    LONGEST_LIST_KEPT = 128,
};

static uint64_t key_of(lag_time tick)
{
    return (uint64_t)(tick / LAG_TICK);
}

void lag_set_alarm(struct lag_alarms *alarms, lag_time tick, uint32_t number)
{
    uint32_t *list = lag_map_at(&alarms->list_of_tick, key_of(tick), LAG_NONE);

    if (*list == LAG_NONE && !alarms->unused_lists.count) {
        lag_push(&alarms->unused_lists, (uint32_t)alarms->lists.count);
        lag_push(&alarms->lists, (lag_indexes){0});
    }
    if (*list == LAG_NONE) {
        *list = alarms->unused_lists.items[--alarms->unused_lists.count];
        lag_heap_add(&alarms->ticks, tick);
    }
    lag_push(&alarms->lists.items[*list], number);
}

size_t lag_take_alarms(struct lag_alarms *alarms, size_t most, uint32_t *ret)
{
    uint64_t key = key_of(lag_first_tick(alarms));
    uint32_t index = lag_map_get(&alarms->list_of_tick, key);
    lag_indexes *list = &alarms->lists.items[index];
    size_t count = LAG_MIN(most, list->count);

    list->count -= count;
    memcpy(ret, list->items + list->count, count * sizeof(*ret));
    if (!list->count && list->capacity > LONGEST_LIST_KEPT)
        lag_vector_deinit(list);
    if (!list->count) {
        lag_push(&alarms->unused_lists, index);
        lag_map_remove(&alarms->list_of_tick, key);
        lag_heap_take(&alarms->ticks);
    }
    return count;
}

void lag_alarms_deinit(struct lag_alarms *alarms)
{
    lag_for_each (list, &alarms->lists)
        free(list->items);
    free(alarms->lists.items);
    free(alarms->unused_lists.items);
    free(alarms->ticks.items);
    lag_map_deinit(&alarms->list_of_tick);
}
