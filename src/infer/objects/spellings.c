/*
 * Joins two ways of writing one type, such as "batch 4" and "batch 4.0". Equal numbers at equal
 * times are not enough, since unrelated counters often move in step: the words must agree too.
 */
#include "infer/objects/inference.h"

#include "base/statistics.h"

enum {
    LEAST_CONTAINED_PERCENT = 90,
    LEAST_COVERED_PERCENT = 30,
    LEAST_ALIGNED_PERCENT = 70,
    LEAST_KEYS_OF_OTHER_NOUNS = 4,
    SHORTEST_ABBREVIATION = 3,
};

struct match {
    uint32_t kept;
    uint32_t merged;
    double likeness;
};

struct joiner {
    struct lag_inference *inference;
    lag_indexes types; /* the numbered ones, most mentioned first */
    bool *together;    /* square, by position in `types`: printed in one message */
};

static bool *together_at(const struct joiner *joiner, size_t a, size_t b)
{
    return &joiner->together[a * joiner->types.count + b];
}

static void note_message(struct joiner *joiner, const struct lag_row *row,
                         const uint32_t *position_of)
{
    const uint32_t *mentions = lag_mentions_of(joiner->inference, row);
    uint32_t positions[LAG_MOST_MENTIONS];
    unsigned count = 0;

    for (unsigned i = 0; i < row->mention_count; i++) {
        if (mentions[i] & LAG_ASIDE)
            continue;
        positions[count] = position_of[lag_object_at(joiner->inference, mentions[i])->type];
        count += positions[count] != LAG_NONE;
    }
    for (unsigned i = 0; i < count; i++) {
        for (unsigned j = 0; j < count; j++)
            *together_at(joiner, positions[i], positions[j]) |= i != j;
    }
}

static void find_printed_together(struct joiner *joiner)
{
    const struct lag_inference *inference = joiner->inference;
    LAG_AUTO_FREE uint32_t *position_of = lag_new_indexes(inference->types.count);
    LAG_AUTO_FREE bool *seen = lag_new_array(bool, inference->summary->shapes.count);

    for (uint32_t i = 0; i < joiner->types.count; i++)
        position_of[joiner->types.items[i]] = i;
    lag_for_each (row, &inference->rows) {
        if (!seen[row->shape])
            note_message(joiner, row, position_of);
        seen[row->shape] = true;
    }
}

static const struct lag_object_type *type_at(const struct joiner *joiner, size_t position)
{
    return lag_type_at(joiner->inference, joiner->types.items[position]);
}

static bool abbreviates(const struct lag_object_type *brief, const struct lag_object_type *full)
{
    return strlen(brief->label) >= SHORTEST_ABBREVIATION &&
           lag_text_starts_with(lag_text_of(full->label), brief->label);
}

/* "job 170" may be "JID 170", because messages with a JID call something else in them a job. */
static bool borrows_noun(const struct joiner *joiner, size_t borrower, size_t lender)
{
    for (size_t i = 0; i < joiner->types.count; i++) {
        if (*together_at(joiner, lender, i) &&
            type_at(joiner, i)->noun == type_at(joiner, borrower)->noun)
            return true;
    }
    return false;
}

static bool words_agree(const struct joiner *joiner, size_t a, size_t b)
{
    const struct lag_object_type *left = type_at(joiner, a);
    const struct lag_object_type *right = type_at(joiner, b);

    if (left->noun == right->noun || abbreviates(left, right) || abbreviates(right, left))
        return true;
    if (left->form == LAG_ID_DOTTED && right->form == LAG_ID_DOTTED &&
        left->members.count == right->members.count)
        return true;
    if (LAG_MIN(left->members.count, right->members.count) < LEAST_KEYS_OF_OTHER_NOUNS)
        return false;
    return borrows_noun(joiner, a, b) || borrows_noun(joiner, b, a);
}

static bool overlap_in_time(const struct lag_object *a, const struct lag_object *b)
{
    lag_time earlier_end = LAG_MIN(a->last_time, b->last_time);

    return earlier_end == LAG_NO_TIME ||
           LAG_MAX(a->first_time, b->first_time) <= earlier_end + LAG_SECOND;
}

static bool are_close(lag_time a, lag_time b)
{
    return a == LAG_NO_TIME || b == LAG_NO_TIME || llabs(a - b) <= LAG_SECOND;
}

/*
 * From 0, when they differ, to 1. A long-lived number overlaps everything, so it counts for more
 * when two objects also appear or vanish together. Other nouns need that.
 */
static double likeness_of(const struct lag_inference *inference, const struct lag_object_type *a,
                          const struct lag_object_type *b)
{
    const struct lag_object_type *smaller = a->members.count <= b->members.count ? a : b;
    const struct lag_object_type *larger = smaller == a ? b : a;
    size_t overlapping = 0;
    size_t aligned = 0;

    if (!lag_at_least(smaller->members.count, larger->members.count, LEAST_COVERED_PERCENT))
        return 0;

    lag_for_each (member, &smaller->members) {
        const struct lag_object *object = lag_object_at(inference, *member);
        uint32_t index = lag_find_object(larger, object->key);
        const struct lag_object *twin = index == LAG_NONE ? NULL : lag_object_at(inference, index);

        if (!twin || !overlap_in_time(object, twin))
            continue;
        overlapping++;
        aligned += are_close(object->first_time, twin->first_time) ||
                   are_close(object->last_time, twin->last_time);
    }

    if (!lag_at_least(overlapping, smaller->members.count, LEAST_CONTAINED_PERCENT))
        return 0;
    if (a->noun != b->noun && !lag_at_least(aligned, overlapping, LEAST_ALIGNED_PERCENT))
        return 0;
    /* Only a nearly perfect match under another noun beats a fair one under the same. */
    double likeness = (double)(overlapping + aligned) / (double)(2 * larger->members.count);
    return a->noun == b->noun ? likeness : likeness * likeness;
}

static int compare_matches(const void *a, const void *b, void *context)
{
    const struct match *left = a;
    const struct match *right = b;
    int order =
        LAG_COMPARE(right->likeness, left->likeness) ?: LAG_COMPARE(left->kept, right->kept);

    return order ?: LAG_COMPARE(left->merged, right->merged);
}

static void join_types(struct lag_inference *inference, uint32_t kept, uint32_t merged)
{
    struct lag_object_type *into = lag_type_at(inference, kept);
    struct lag_object_type *from = lag_type_at(inference, merged);

    lag_give_reason(
        inference, kept, false,
        "'%s' with a number is another way of writing it: the numbers and their times agree.",
        from->label);
    lag_for_each (member, &from->members) {
        struct lag_object *object = lag_object_at(inference, *member);
        uint32_t twin = lag_find_object(into, object->key);

        if (twin != LAG_NONE) {
            lag_merge_objects(inference, twin, *member);
        } else {
            object->type = kept;
            object->spelling = lag_object_at(inference, into->members.items[0])->spelling;
            lag_file_object(into, object->key, *member);
        }
    }

    lag_absorb_counts(into, from);
}

/* The best matches go first, and a type never joins what it is printed beside. */
static void join_matches(struct joiner *joiner, const struct match *matches, size_t count)
{
    LAG_AUTO_FREE uint32_t *joined_to = lag_new_indexes(joiner->types.count);

    for (size_t i = 0; i < count; i++) {
        uint32_t a = matches[i].kept;
        uint32_t b = matches[i].merged;

        while (joined_to[a] != LAG_NONE)
            a = joined_to[a];
        while (joined_to[b] != LAG_NONE)
            b = joined_to[b];
        if (a == b || *together_at(joiner, a, b))
            continue;

        uint32_t kept = LAG_MIN(a, b);
        uint32_t merged = LAG_MAX(a, b);

        join_types(joiner->inference, joiner->types.items[kept], joiner->types.items[merged]);
        joined_to[merged] = kept;
        for (size_t other = 0; other < joiner->types.count; other++) {
            *together_at(joiner, kept, other) |= *together_at(joiner, merged, other);
            *together_at(joiner, other, kept) |= *together_at(joiner, merged, other);
        }
    }
}

void lag_join_spellings(struct lag_inference *inference)
{
    struct joiner joiner = {.inference = inference};
    LAG_AUTO_VECTOR LAG_VECTOR(struct match) matches = {0};

    for (uint32_t i = 0; i < inference->types.count; i++) {
        if (lag_form_is_number(lag_type_at(inference, i)->form) &&
            !lag_is_ignored(inference->vocabulary, lag_type_at(inference, i)->label))
            lag_push(&joiner.types, i);
    }
    lag_sort(&joiner.types, lag_compare_by_mentions, inference);
    joiner.types.count = LAG_MIN(joiner.types.count, (size_t)LAG_MOST_TYPES);
    joiner.together = lag_new_array(bool, (joiner.types.count * joiner.types.count));
    find_printed_together(&joiner);

    for (uint32_t a = 0; a < joiner.types.count; a++) {
        for (uint32_t b = a + 1; b < joiner.types.count; b++) {
            if (*together_at(&joiner, a, b) || !words_agree(&joiner, a, b))
                continue;

            struct match match = {a, b,
                                  likeness_of(inference, type_at(&joiner, a), type_at(&joiner, b))};
            if (match.likeness > 0)
                lag_push(&matches, match);
        }
    }

    lag_sort(&matches, compare_matches, NULL);
    join_matches(&joiner, matches.items, matches.count);
    free(joiner.types.items);
    free(joiner.together);
}
