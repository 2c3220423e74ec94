/* Values listed by a small key, in one array: the edges of a graph, or an index. */
#pragma once

#include <stdbool.h>

#include "base/vector.h"

struct lag_keyed {
    uint32_t key;
    uint32_t value;
};

typedef LAG_VECTOR(struct lag_keyed) lag_keyed_list;

struct lag_groups {
    uint32_t *starts;
    uint32_t *values;
};

/* A borrowed run of indexes. */
struct lag_slice {
    const uint32_t *items;
    size_t count;
};

/* Each key's values keep their order. The list is consumed. */
struct lag_groups lag_group(lag_keyed_list *list, size_t key_count);

static inline struct lag_slice lag_group_of(const struct lag_groups *groups, uint32_t key)
{
    return (struct lag_slice){groups->values + groups->starts[key],
                              groups->starts[key + 1] - groups->starts[key]};
}

static inline struct lag_slice lag_slice_of(const lag_indexes *list, size_t first, size_t count)
{
    return (struct lag_slice){count ? list->items + first : NULL, count};
}

/* Declares `item` as each index in turn. Within it, `break` acts as `continue` does. */
#define lag_for_each_index(item, slice)                             \
    for (struct lag_slice item##_rest = (slice); item##_rest.count; \
         item##_rest.count--, item##_rest.items++)                  \
        for (uint32_t item = *item##_rest.items, item##_once = 1; item##_once; item##_once = 0)

void lag_groups_deinit(struct lag_groups *groups);

/* For short lists. Returns whether the index was new. */
bool lag_add_once(lag_indexes *list, uint32_t index);
