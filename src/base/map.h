/* A hash table from 64-bit keys to 32-bit values, by open addressing. A zeroed map is empty. */
#pragma once

#include <stdbool.h>

#include "base/bytes.h"
#include "base/vector.h"

struct lag_map_slot {
    uint64_t key;
    uint32_t value;
    bool used;
};

struct lag_map {
    struct lag_map_slot *slots;
    size_t slot_count;
    size_t count;
};

static inline uint64_t lag_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

/* Makes room for that many keys in all. */
void lag_map_reserve(struct lag_map *map, size_t count);

static inline struct lag_map_slot *lag_map_probe(const struct lag_map *map, uint64_t key)
{
    size_t mask = map->slot_count - 1;
    size_t at = lag_mix(key) & mask;

    while (map->slots[at].used && map->slots[at].key != key)
        at = (at + 1) & mask;
    return &map->slots[at];
}

/* For a key that is to be looked up soon. */
static inline void lag_map_prefetch(const struct lag_map *map, uint64_t key)
{
    if (map->count)
        __builtin_prefetch(&map->slots[lag_mix(key) & (map->slot_count - 1)]);
}

/* The key's value, which starts as `initial`. The pointer holds until the next insertion. */
static inline uint32_t *lag_map_at(struct lag_map *map, uint64_t key, uint32_t initial)
{
    if (map->count * 2 >= map->slot_count)
        lag_map_reserve(map, map->count + 1);

    struct lag_map_slot *slot = lag_map_probe(map, key);
    if (!slot->used) {
        *slot = (struct lag_map_slot){key, initial, true};
        map->count++;
    }
    return &slot->value;
}

/* LAG_NONE for an absent key. */
static inline uint32_t lag_map_get(const struct lag_map *map, uint64_t key)
{
    if (!map->count)
        return LAG_NONE;

    const struct lag_map_slot *slot = lag_map_probe(map, key);
    return slot->used ? slot->value : LAG_NONE;
}

/* Adds one to the key's count and returns the new count. */
static inline uint32_t lag_map_tally(struct lag_map *map, uint64_t key)
{
    return ++*lag_map_at(map, key, 0);
}

static inline uint32_t lag_map_tally_of(const struct lag_map *map, uint64_t key)
{
    uint32_t count = lag_map_get(map, key);

    return count == LAG_NONE ? 0 : count;
}

void lag_map_remove(struct lag_map *map, uint64_t key);
void lag_map_deinit(struct lag_map *map);

#define LAG_AUTO_MAP LAG_CLEANUP(lag_map_deinit)
