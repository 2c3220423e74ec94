#include "base/map.h"

enum {
    FIRST_SLOT_COUNT = 16,
};

void lag_map_grow(struct lag_map *map)
{
    struct lag_map grown = {.count = map->count};

    grown.slot_count = map->slot_count ? map->slot_count * 2 : FIRST_SLOT_COUNT;
    grown.slots = lag_new_array(struct lag_map_slot, grown.slot_count);
    for (size_t i = 0; i < map->slot_count; i++) {
        if (map->slots[i].used)
            *lag_map_probe(&grown, map->slots[i].key) = map->slots[i];
    }

    free(map->slots);
    *map = grown;
}

void lag_map_deinit(struct lag_map *map)
{
    free(map->slots);
    *map = (struct lag_map){0};
}
