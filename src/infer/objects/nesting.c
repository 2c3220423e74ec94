/*
 * Ids inside ids: "attempt_7_m_5_0" lies in "task_7_m_5", whether or not they are ever printed
 * together. Where they are, the records may overrule it: numbers can agree by chance.
 */
#include "infer/objects/inference.h"

#include "base/statistics.h"

enum {
    LEAST_NESTED_PERCENT = 50,
    CONTRADICTED_PERCENT = 15,
};

struct nesting {
    size_t nested;
    size_t contradicted;
    size_t printed_together;
    size_t distance; /* in fields, summed */
};

static uint32_t fields_of(const struct lag_inference *inference, uint32_t object)
{
    return inference->vocabulary->names.items[lag_object_at(inference, object)->key].fields;
}

static uint32_t find_prefix(const struct lag_inference *inference, const struct lag_map *by_fields,
                            uint32_t object, uint32_t type, size_t *distance)
{
    const uint32_t *shorter = inference->vocabulary->shorter_fields.items;
    size_t steps = 1;

    for (uint32_t fields = shorter[fields_of(inference, object)]; fields != LAG_NONE;
         fields = shorter[fields], steps++) {
        uint32_t found = lag_map_get(by_fields, lag_pair(type, fields));

        if (found != LAG_NONE) {
            *distance += steps;
            return found;
        }
    }
    return LAG_NONE;
}

static struct nesting weigh(const struct lag_inference *inference, const struct lag_map *by_fields,
                            uint32_t inner, uint32_t outer)
{
    struct nesting nesting = {0};

    lag_for_each (member, &lag_type_at(inference, inner)->members) {
        uint32_t prefix = find_prefix(inference, by_fields, *member, outer, &nesting.distance);
        uint32_t partner = lag_partner_of(inference, *member, outer);

        nesting.nested += prefix != LAG_NONE;
        nesting.printed_together += partner != LAG_NONE;
        nesting.contradicted += partner != LAG_NONE && partner != prefix;
    }
    return nesting;
}

static bool is_fielded(const struct lag_inference *inference, uint32_t type)
{
    return type != LAG_RUN_TYPE && lag_type_at(inference, type)->form == LAG_ID_FIELDED;
}

/* The longest prefix wins, and then the type that holds more. */
static uint32_t choose_outer(const struct lag_inference *inference, const struct lag_map *by_fields,
                             uint32_t inner)
{
    struct nesting best = {0};
    uint32_t chosen = LAG_NONE;

    for (uint32_t outer = 0; outer < inference->types.count; outer++) {
        if (outer == inner || !is_fielded(inference, outer))
            continue;

        struct nesting nesting = weigh(inference, by_fields, inner, outer);
        if (!lag_at_least(nesting.nested, lag_type_at(inference, inner)->members.count,
                          LEAST_NESTED_PERCENT) ||
            lag_at_least(nesting.contradicted, nesting.printed_together, CONTRADICTED_PERCENT))
            continue;

        int order = LAG_COMPARE(best.distance * nesting.nested, nesting.distance * best.nested)
                        ?: LAG_COMPARE(nesting.nested, best.nested);
        if (order > 0) {
            best = nesting;
            chosen = outer;
        }
    }
    return chosen;
}

void lag_find_nested_ids(struct lag_inference *inference)
{
    LAG_AUTO_MAP struct lag_map by_fields = {0};

    for (uint32_t type = 0; type < inference->types.count; type++) {
        if (!is_fielded(inference, type))
            continue;
        lag_for_each (member, &lag_type_at(inference, type)->members)
            lag_map_at(&by_fields, lag_pair(type, fields_of(inference, *member)), *member);
    }

    for (uint32_t type = 0; type < inference->types.count; type++) {
        uint32_t outer =
            is_fielded(inference, type) ? choose_outer(inference, &by_fields, type) : LAG_NONE;
        size_t distance = 0;

        if (outer == LAG_NONE)
            continue;
        lag_type_at(inference, type)->nested_in = outer;
        lag_for_each (member, &lag_type_at(inference, type)->members)
            lag_object_at(inference, *member)->nested_in =
                find_prefix(inference, &by_fields, *member, outer, &distance);
    }
}
