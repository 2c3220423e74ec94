/* Reads each shape once for its verb, its id slots and its measurements, so no record is. */
#include "infer/objects/vocabulary.h"

#include "summary/replay.h"

enum {
    MOST_MEASURES = 3,
    FAMILY_PREFIX = 64,
    LONGEST_DOTTED_SUFFIX = 2,
};

/* "executor ID/7" in a message teaches what the folder ID/7 holds. */
static void learn_noun_after_id(struct lag_vocabulary *vocabulary, const struct lag_slot *slot,
                                uint32_t token)
{
    struct lag_range range = vocabulary->token_terms[token];

    if (range.count != 2 || slot->spelling == LAG_NONE)
        return;

    const struct lag_term *terms = &vocabulary->terms.items[range.first];
    if (terms[1].spelling == LAG_NONE && !terms[1].embedded)
        lag_map_at(&vocabulary->noun_after, terms[0].spelling, slot->spelling);
}

static void add_slot(struct lag_vocabulary *vocabulary, const struct lag_hole_reading *reading,
                     unsigned hole, uint64_t example)
{
    struct lag_slot slot = {(uint8_t)hole,    reading->mark, (uint8_t)reading->preposition,
                            reading->in_dump, LAG_NONE,      LAG_NONE};
    bool dotted = reading->mark == LAG_MARK_DECIMAL;

    if (reading->noun.size && !(dotted && lag_decimal_scale(example) > LONGEST_DOTTED_SUFFIX)) {
        slot.noun = lag_vocabulary_noun(vocabulary, reading->noun);
        slot.spelling = lag_vocabulary_spelling(vocabulary, dotted ? LAG_ID_DOTTED : LAG_ID_NUMBER,
                                                reading->noun);
    }

    if (reading->mark == LAG_MARK_TOKEN)
        learn_noun_after_id(vocabulary, &slot, (uint32_t)example);
    if (reading->mark == LAG_MARK_TOKEN || (slot.spelling != LAG_NONE && !reading->in_dump))
        lag_push(&vocabulary->slots, slot);
}

static void add_measurement(struct lag_vocabulary *vocabulary, struct lag_statement *statement,
                            const struct lag_hole_reading *reading, unsigned hole)
{
    int part = (int)hole - statement->duration_hole;

    if (reading->continues && statement->duration_hole >= 0 && part < LAG_MOST_DURATION_PARTS &&
        statement->duration_scales[part - 1] > reading->unit->scale)
        statement->duration_scales[part] = reading->unit->scale;
    if (reading->lasted && statement->duration_hole < 0 && !statement->sense.retry) {
        if (reading->took && statement->sense.verb < LAG_VERB_DONE)
            statement->sense.verb = LAG_VERB_DONE;
        if (lag_verb_ends(statement->sense.verb)) {
            statement->duration_hole = (int)hole;
            statement->duration_scales[0] = reading->unit->scale;
        }
    }

    bool is_size = reading->dimension == LAG_DIMENSION_SIZE;
    if ((is_size || reading->dimension == LAG_DIMENSION_COUNT) &&
        statement->measures.count < MOST_MEASURES) {
        struct lag_measure measure = {
            .hole = (uint8_t)hole,
            .meaning = is_size ? LAG_MEANING_BYTES : LAG_MEANING_ITEMS,
            .scale = is_size ? reading->unit->scale : 1,
            .counted = reading->counted,
        };

        lag_push(&vocabulary->measures, measure);
        statement->measures.count++;
    }
}

static uint32_t family_of(struct lag_vocabulary *vocabulary, uint32_t template)
{
    struct lag_text text = lag_text_of(vocabulary->templates->list.items[template].text);

    return lag_intern(&vocabulary->phrases, lag_text_head(text, FAMILY_PREFIX));
}

static struct lag_statement read_statement(struct lag_vocabulary *vocabulary, uint32_t index)
{
    const struct lag_shape *shape = &vocabulary->summary->shapes.items[index];
    struct lag_hole_reading readings[LAG_MOST_HOLES];
    struct lag_values example;
    struct lag_statement statement = {
        .template = vocabulary->templates->of_shape[index],
        .family = family_of(vocabulary, vocabulary->templates->of_shape[index]),
        .sense = lag_sense_of(shape->key.text, shape->key.level),
        .slots.first = (uint32_t)vocabulary->slots.count,
        .measures.first = (uint32_t)vocabulary->measures.count,
        .duration_hole = -1,
        .names_exception = lag_exception_in(shape->key.text).size &&
                           !lag_text_contains(shape->key.text, "Traceback"),
    };

    lag_read_holes(shape->key.text, readings);
    lag_shape_example(vocabulary->summary, shape, &example);
    for (unsigned i = 0; i < example.count; i++) {
        if (!readings[i].measures)
            add_slot(vocabulary, &readings[i], i, example.items[i]);
        else if (!readings[i].in_dump)
            add_measurement(vocabulary, &statement, &readings[i], i);
    }

    statement.slots.count = (uint32_t)vocabulary->slots.count - statement.slots.first;
    return statement;
}

void lag_read_statements(struct lag_vocabulary *vocabulary)
{
    size_t count = vocabulary->summary->shapes.count;

    vocabulary->statements = lag_new_array(struct lag_statement, count);
    for (uint32_t i = 0; i < count; i++)
        vocabulary->statements[i] = read_statement(vocabulary, i);
}
