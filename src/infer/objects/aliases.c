/*
 * Merges 1:1 types: two names for one object. A second name is introduced beside the first; two
 * things that merely pair off each have a life of their own before they meet.
 */
#include "infer/objects/inference.h"

#include "base/statistics.h"

enum {
    LEAST_PAIRS = 3,
    LEAST_PAIRED_PERCENT = 50,
    LEAST_EXCLUSIVE_PERCENT_OF_UNIQUE = 90,
    LEAST_INTRODUCED_PERCENT = 75,
};

/* The partner that has this object as its only one in turn, or LAG_NONE. */
static uint32_t sole_partner(const struct lag_inference *inference, uint32_t index, uint32_t type)
{
    const struct lag_object *object = lag_object_at(inference, index);
    uint32_t partner = lag_relation_of(inference, object->type, type)->partners[object->index];

    if (partner & LAG_SEVERAL)
        return LAG_NONE;

    uint32_t back = lag_relation_of(inference, type, object->type)
                        ->partners[lag_object_at(inference, partner)->index];
    return back == index ? partner : LAG_NONE;
}

static bool is_introduced_by(const struct lag_inference *inference, uint32_t name, uint32_t other)
{
    return lag_mention_of_type(inference, lag_object_at(inference, name)->first_row,
                               lag_object_at(inference, other)->type) == other;
}

static bool may_merge(const struct lag_inference *inference, uint32_t a, uint32_t b)
{
    const struct lag_object_type *left = lag_type_at(inference, a);
    const struct lag_object_type *right = lag_type_at(inference, b);
    const struct lag_relation *forward = lag_relation_of(inference, a, b);

    if (left->nested_in == b || right->nested_in == a || left->form == LAG_ID_HOST ||
        right->form == LAG_ID_HOST)
        return false;
    if (forward->linked < LEAST_PAIRS)
        return false;

    /* One small number with two partners is a retry, which must stay visible. */
    bool both_unique = left->form > LAG_ID_NAME && right->form > LAG_ID_NAME;
    return both_unique || (!forward->several && !lag_relation_of(inference, b, a)->several);
}

static bool are_one_to_one(const struct lag_inference *inference, uint32_t a, uint32_t b)
{
    size_t linked =
        LAG_MAX(lag_relation_of(inference, a, b)->linked, lag_relation_of(inference, b, a)->linked);
    size_t members =
        LAG_MAX(lag_type_at(inference, a)->members.count, lag_type_at(inference, b)->members.count);
    size_t pairs = 0;
    size_t introduced = 0;

    lag_for_each (member, &lag_type_at(inference, a)->members) {
        uint32_t partner = sole_partner(inference, *member, b);

        if (partner == LAG_NONE)
            continue;
        pairs++;
        /* A value that is printed only once is always beside the other, which proves nothing. */
        introduced +=
            is_introduced_by(inference, *member, partner) ||
            (!lag_type_at(inference, b)->on_trial && is_introduced_by(inference, partner, *member));
    }

    return lag_at_least(pairs, linked, LEAST_EXCLUSIVE_PERCENT_OF_UNIQUE) &&
           lag_at_least(pairs, members, LEAST_PAIRED_PERCENT) &&
           lag_at_least(introduced, pairs, LEAST_INTRODUCED_PERCENT);
}

static void add_alias(struct lag_inference *inference, uint32_t kept, uint32_t merged)
{
    uint32_t *end = &lag_object_at(inference, kept)->next_alias;

    while (*end != LAG_NONE)
        end = &lag_object_at(inference, *end)->next_alias;
    *end = merged;
    lag_merge_objects(inference, kept, merged);
}

/* Members without a partner stay behind in their own type. */
static void merge_types(struct lag_inference *inference, uint32_t kept, uint32_t merged)
{
    struct lag_object_type *into = lag_type_at(inference, kept);
    const struct lag_object_type *from = lag_type_at(inference, merged);

    lag_for_each (member, &into->members) {
        uint32_t partner = sole_partner(inference, *member, merged);

        if (partner != LAG_NONE)
            add_alias(inference, *member, partner);
    }

    /* A type reads better under a word than under an acronym, or none. */
    bool takes_label = (lag_is_upper(into->label[0]) || into->noun == LAG_NONE) &&
                       !lag_is_upper(from->label[0]) && !from->on_trial;
    lag_push(&into->other_labels, takes_label ? into->label : from->label);
    if (takes_label)
        into->label = from->label;
    lag_give_reason(
        inference, kept, false,
        "'%s' is a second name for it: they pair off, and the one is introduced beside the other.",
        lag_last(&into->other_labels));
}

static int rank_as_name(const struct lag_object_type *type)
{
    if (type->declared || type->unnamed)
        return -1;
    return type->form == LAG_ID_INDEX;
}

/* An object is called by a name that is complete in itself, and by the commonest of those. */
static int compare_as_names(const void *a, const void *b, void *context)
{
    return LAG_COMPARE(rank_as_name(lag_type_at(context, *(const uint32_t *)a)),
                       rank_as_name(lag_type_at(context, *(const uint32_t *)b)))
               ?: lag_compare_by_mentions(a, b, context);
}

bool lag_merge_aliases(struct lag_inference *inference)
{
    LAG_AUTO_VECTOR lag_indexes order = {0};
    LAG_AUTO_FREE bool *merged = lag_new_array(bool, inference->types.count);
    bool changed = false;

    for (uint32_t type = LAG_RUN_TYPE + 1; type < inference->types.count; type++)
        lag_push(&order, type);
    lag_sort(&order, compare_as_names, inference);

    for (size_t i = 0; i < order.count; i++) {
        for (size_t j = i + 1; j < order.count; j++) {
            uint32_t a = order.items[i];
            uint32_t b = order.items[j];

            if (merged[a] || merged[b] || lag_type_at(inference, a)->on_trial ||
                !may_merge(inference, a, b) || !are_one_to_one(inference, a, b))
                continue;
            merge_types(inference, a, b);
            merged[b] = true;
            changed = true;
        }
    }

    return changed;
}
