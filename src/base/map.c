#include "base/map.h"

enum {
    FIRST_SLOT_COUNT = 16,
};

void lag_map_reserve(struct lag_map *map, size_t count)
{
    struct lag_map grown = {.slot_count = FIRST_SLOT_COUNT, .count = map->count};

    if (map->slot_count >= count * 2)
        return;
    while (grown.slot_count < count * 2)
        grown.slot_count *= 2;
    grown.slots = lag_new_array(struct lag_map_slot, grown.slot_count);
    for (size_t i = 0; i < map->slot_count; i++) {
        if (map->slots[i].used)
            *lag_map_probe(&grown, map->slots[i].key) = map->slots[i];
    }

    free(map->slots);
    *map = grown;
}

/* Later keys of the same cluster move up, so that no search is cut short by the hole. */
void lag_map_remove(struct lag_map *map, uint64_t key)
{
    if (!map->count || !lag_map_probe(map, key)->used)
        return;

    size_t mask = map->slot_count - 1;
    size_t hole = (size_t)(lag_map_probe(map, key) - map->slots);

    for (size_t at = (hole + 1) & mask; map->slots[at].used; at = (at + 1) & mask) {
        size_t home = lag_mix(map->slots[at].key) & mask;

        if (((at - home) & mask) >= ((at - hole) & mask)) {
            map->slots[hole] = map->slots[at];
            hole = at;
        }
    }
    map->slots[hole].used = false;
    map->count--;
}

void lag_map_deinit(struct lag_map *map)
{
    free(map->slots);
    *map = (struct lag_map){0};
}
