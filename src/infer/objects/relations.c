/*
 * Stitch's four relations. For each object and each other type, only its first partner is kept,
 * and whether there were others. Seen from both sides, that tells empty, 1:1, 1:n and m:n apart.
 */
#include "infer/objects/inference.h"

#include "base/statistics.h"

enum {
    LEAST_CHILDREN = 2,
    LEAST_TAKING_PART_PERCENT = 50,
    LEAST_FAITHFUL_PERCENT = 90,

    /* Work names the hosts that it talks to as well as its own. */
    LEAST_FAITHFUL_PERCENT_TO_HOST = 60,
};

static inline void note_partner(struct lag_inference *inference, const struct lag_object *object,
                                uint32_t partner, uint32_t partner_type)
{
    struct lag_relation *relation = lag_relation_of(inference, object->type, partner_type);

    if (!relation->partners)
        relation->partners = lag_new_indexes(lag_type_at(inference, object->type)->members.count);

    uint32_t *known = &relation->partners[object->index];
    relation->records++;
    if (*known == LAG_NONE) {
        *known = partner;
        relation->linked++;
    } else if (*known != partner && !(*known & LAG_SEVERAL)) {
        *known |= LAG_SEVERAL;
        relation->several++;
    }
}

static void relate_row(struct lag_inference *inference, const struct lag_row *row)
{
    const uint32_t *mentions = lag_mentions_of(inference, row);

    for (unsigned i = 1; i < row->mention_count; i++) {
        uint32_t a = lag_object_in(mentions[i]);
        const struct lag_object *left = lag_object_at(inference, a);

        for (unsigned j = 0; j < i; j++) {
            uint32_t b = lag_object_in(mentions[j]);
            const struct lag_object *right = lag_object_at(inference, b);

            if (left->type == right->type || a == LAG_RUN_OBJECT || b == LAG_RUN_OBJECT)
                continue;
            note_partner(inference, left, b, right->type);
            note_partner(inference, right, a, left->type);
        }
    }
}

void lag_relate(struct lag_inference *inference)
{
    for (size_t i = 0; i < inference->relation_count; i++)
        free(inference->relations[i].partners);
    free(inference->relations);

    inference->relation_count = inference->types.count * inference->types.count;
    inference->relations = lag_new_array(struct lag_relation, inference->relation_count);
    lag_for_each (row, &inference->rows)
        relate_row(inference, row);
}

bool lag_is_parent_by_records(const struct lag_inference *inference, uint32_t upper, uint32_t lower)
{
    const struct lag_relation *upward = lag_relation_of(inference, lower, upper);
    const struct lag_relation *downward = lag_relation_of(inference, upper, lower);
    bool is_host = lag_type_at(inference, upper)->form == LAG_ID_HOST;

    if (upward->linked < LEAST_CHILDREN || upward->linked <= downward->linked ||
        lag_type_at(inference, lower)->form == LAG_ID_HOST)
        return false;
    return lag_at_least(upward->linked, lag_type_at(inference, lower)->members.count,
                        LEAST_TAKING_PART_PERCENT) &&
           lag_at_least(upward->linked - upward->several, upward->linked,
                        is_host ? LEAST_FAITHFUL_PERCENT_TO_HOST : LEAST_FAITHFUL_PERCENT);
}
