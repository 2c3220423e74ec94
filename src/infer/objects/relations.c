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

/* One mention, with what the inner loop needs of it. */
struct party {
    uint32_t object;
    uint32_t type;
    uint32_t index;
    struct lag_relation *relations; /* from its type */
};

static inline void note_partner(const struct lag_inference *inference, const struct party *own,
                                const struct party *other)
{
    struct lag_relation *relation = &own->relations[other->type];

    if (__builtin_expect(!relation->records++, false))
        relation->partners = lag_new_indexes(lag_type_at(inference, own->type)->members.count);

    uint32_t *known = &relation->partners[own->index];
    if (*known == LAG_NONE)
        *known = other->object;
    else if (*known != other->object)
        *known |= LAG_SEVERAL;
}

static void relate_row(const struct lag_inference *inference, const struct lag_row *row)
{
    const uint32_t *mentions = lag_mentions_of(inference, row);
    struct party parties[LAG_MOST_MENTIONS];
    struct party *end = parties;

    for (unsigned i = 0; i < row->mention_count; i++) {
        uint32_t index = lag_object_in(mentions[i]);
        const struct lag_object *object = lag_object_at(inference, index);
        struct party party = {index, object->type, object->index,
                              lag_relation_of(inference, object->type, 0)};

        if (index == LAG_RUN_OBJECT)
            continue;
        for (const struct party *other = parties; other < end; other++) {
            if (other->type != party.type) {
                note_partner(inference, &party, other);
                note_partner(inference, other, &party);
            }
        }
        *end++ = party;
    }
}

static void count_partners(struct lag_relation *relation, size_t members)
{
    size_t linked = 0;
    size_t flagged = 0;

    for (size_t i = 0; i < members; i++) {
        linked += relation->partners[i] != LAG_NONE;
        flagged += relation->partners[i] >= LAG_SEVERAL;
    }
    relation->linked = linked;
    relation->several = flagged - (members - linked);
}

void lag_relate(struct lag_inference *inference, size_t one_in)
{
    for (size_t i = 0; i < inference->relation_count; i++)
        free(inference->relations[i].partners);
    free(inference->relations);

    inference->relation_count = inference->types.count * inference->types.count;
    inference->relations = lag_new_array(struct lag_relation, inference->relation_count);
    for (size_t row = 0; row < inference->rows.count; row++) {
        if (inference->rows.items[row].mention_count > 1 && lag_is_sampled(row, one_in))
            relate_row(inference, &inference->rows.items[row]);
    }

    for (size_t i = 0; i < inference->relation_count; i++) {
        if (inference->relations[i].partners)
            count_partners(&inference->relations[i],
                           lag_type_at(inference, i / inference->types.count)->members.count);
    }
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
