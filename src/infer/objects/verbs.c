/*
 * No list of verbs is complete. Where the known ones leave a type without starts or ends, grammar
 * and habit have to do.
 */
#include "infer/objects/signs.h"

#include "base/statistics.h"

enum {
    SOME_WORK = 4,
    LEAST_PAIRS = 20,
    MEMBERS_SAMPLED = 200,
    LEAST_PAIRED_PERCENT = 70,
    MOST_BEGUN_PERCENT = 20,
};

static bool has_only_weak_verb(const struct lag_inference *inference, uint32_t object, uint32_t row,
                               enum lag_verb verb)
{
    const struct lag_sense *sense = &lag_statement_of(inference, row)->sense;

    return inference->rows.items[row].subject == object && !sense->verb && sense->weak_verb == verb;
}

/* As in "Glazing vase 7" and then "Glazed vase 7". */
static bool opens_and_closes_by_grammar(const struct lag_inference *inference,
                                        const struct lag_object_type *type)
{
    size_t sampled = LAG_MIN(type->members.count, (size_t)MEMBERS_SAMPLED);
    size_t pairs = 0;

    for (size_t i = 0; i < sampled; i++) {
        uint32_t member = type->members.items[i];
        const struct lag_object *object = lag_object_at(inference, member);

        pairs += has_only_weak_verb(inference, member, object->first_row, LAG_VERB_STARTED) &&
                 has_only_weak_verb(inference, member, object->last_row, LAG_VERB_DONE);
    }
    return pairs >= LEAST_PAIRS && lag_at_least(pairs, sampled, LEAST_PAIRED_PERCENT);
}

static bool has_work(const struct lag_inference *inference)
{
    lag_for_each (type, &inference->types) {
        if (lag_could_be_work(type) && type->ended >= SOME_WORK)
            return true;
    }
    return false;
}

/* Without a line that begins it, work that fails and comes up again would seem one long try. */
static bool find_announcements(struct lag_inference *inference, const struct lag_object_type *type)
{
    if (!lag_could_be_work(type) || !type->complaints || type->done < LEAST_PAIRS ||
        lag_at_least(type->begun, type->members.count, MOST_BEGUN_PERCENT))
        return false;

    if (!inference->announces)
        inference->announces = lag_new_array(bool, inference->vocabulary->templates->list.count);
    lag_for_each (member, &type->members) {
        uint32_t row = lag_object_at(inference, *member)->first_row;

        inference->announces[lag_statement_of(inference, row)->template] |=
            !lag_verb_in(inference, row);
    }
    return true;
}

void lag_find_lifetimes(struct lag_inference *inference)
{
    lag_for_each (type, &inference->types)
        type->has_weak_verbs = opens_and_closes_by_grammar(inference, type);
    lag_write_lives(inference);

    if (!inference->heeds_weak_verbs && !has_work(inference)) {
        inference->heeds_weak_verbs = true;
        lag_write_lives(inference);
    }

    bool found = false;
    lag_for_each (type, &inference->types)
        found |= find_announcements(inference, type);
    if (found)
        lag_write_lives(inference);
}
