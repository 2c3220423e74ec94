/*
 * Joins types that are kinds of one thing. In "task fetch-3f2a finished" and "task parse-9c01
 * finished", the word in the id says what was done, and the sentence says what it is.
 */
#include "infer/objects/inference.h"

#include "base/statistics.h"

enum {
    LEAST_TOLD_PERCENT = 80,
};

/* How often one template tells of the end of a member of one type. */
struct telling {
    uint32_t template;
    uint32_t type;
    uint32_t row;
    size_t count;
};

typedef LAG_VECTOR(struct telling) tellings;

static bool has_word_of_its_own(const struct lag_inference *inference,
                                const struct lag_object *object)
{
    const struct lag_object_type *type = lag_type_at(inference, object->type);

    if (type->declared || type->plain || type->unnamed || type->noun == LAG_NONE)
        return false;
    return type->form == LAG_ID_NAME || type->form == LAG_ID_OPAQUE ||
           (type->form == LAG_ID_NUMBER && object->text != LAG_NONE);
}

static void note_row(const struct lag_inference *inference, uint32_t index, struct lag_map *known,
                     tellings *all)
{
    const struct lag_row *row = &inference->rows.items[index];
    const uint32_t *mentions = lag_mentions_of(inference, row);
    unsigned first = 0;

    while (first < row->mention_count && mentions[first] & LAG_ASIDE)
        first++;
    if (first == row->mention_count ||
        !has_word_of_its_own(inference, lag_object_at(inference, mentions[first])))
        return;

    struct telling telling = {lag_statement_of(inference, index)->template,
                              lag_object_at(inference, mentions[first])->type, index};
    uint32_t at =
        *lag_map_at(known, lag_pair(telling.template, telling.type), (uint32_t)all->count);

    if (at == all->count)
        lag_push(all, telling);
    all->items[at].count++;
}

static int compare_tellings(const void *a, const void *b, void *context)
{
    const struct telling *left = a;
    const struct telling *right = b;
    int order =
        LAG_COMPARE(left->template, right->template) ?: LAG_COMPARE(right->count, left->count);

    return order ?: LAG_COMPARE(left->type, right->type);
}

static const char *noun_of(const struct lag_inference *inference, uint32_t row)
{
    uint32_t noun = lag_statement_of(inference, row)->topic;

    return noun == LAG_NONE ? LAG_NAMELESS_LABEL : lag_string(&inference->vocabulary->nouns, noun);
}

static void join(struct lag_inference *inference, const struct telling *kept, uint32_t merged)
{
    struct lag_object_type *into = lag_type_at(inference, kept->type);
    struct lag_object_type *from = lag_type_at(inference, merged);

    if (!into->has_kinds)
        into->label = noun_of(inference, kept->row);
    into->has_kinds = true;
    into->form = LAG_ID_NAME;
    lag_give_reason(
        inference, kept->type, false,
        "Ids that start with '%s' are one kind of it, as the same message tells of their end.",
        from->label);

    lag_for_each (member, &from->members) {
        lag_object_at(inference, *member)->type = kept->type;
        lag_push(&into->members, *member);
    }
    lag_absorb_counts(into, from);
}

static bool tells_of_most(const struct lag_inference *inference, const struct telling *telling)
{
    return lag_at_least(telling->count, lag_type_at(inference, telling->type)->members.count,
                        LEAST_TOLD_PERCENT);
}

void lag_join_kinds(struct lag_inference *inference)
{
    LAG_AUTO_MAP struct lag_map known = {0};
    LAG_AUTO_VECTOR tellings all = {0};
    const struct telling *leader = NULL;

    lag_reserve(&all, 1);
    for (uint32_t row = 0; row < inference->rows.count; row++) {
        if (lag_statement_of(inference, row)->ends_a_name)
            note_row(inference, row, &known, &all);
    }

    lag_sort(&all, compare_tellings, NULL);
    lag_for_each (telling, &all) {
        if (!tells_of_most(inference, telling))
            continue;
        if (leader && leader->template == telling->template)
            join(inference, leader, telling->type);
        else
            leader = telling;
    }
}
