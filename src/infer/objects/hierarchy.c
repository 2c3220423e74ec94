/* Which types stand above which, and with that, which object each record is about. */
#include "infer/objects/inference.h"

enum {
    SIGNS_OF_HOST = 5,
    SIGNS_OF_OWN_LOG = 3,
    SIGNS_OF_WORDS = 2,
    RARE_PREPOSITION = 4,
    LONG_SERVICE = 10,
    FAR_MORE_NUMEROUS = 3,
    ROWS_NOTED_OF_A_SHAPE = 100,
};

int lag_resource_signs(const struct lag_object_type *type)
{
    int signs = type->form == LAG_ID_HOST ? SIGNS_OF_HOST : 0;

    if (type->owns_logs && type->form <= LAG_ID_NAME)
        signs += SIGNS_OF_OWN_LOG;
    if (lag_is_resource_noun(lag_text_of(type->label)) ||
        type->after_on * RARE_PREPOSITION > type->spoken)
        signs += SIGNS_OF_WORDS;
    if (type->after_in * RARE_PREPOSITION > type->spoken)
        signs -= SIGNS_OF_WORDS;
    return signs;
}

bool lag_put_above(struct lag_inference *inference, uint32_t upper, uint32_t lower)
{
    size_t count = inference->types.count;

    if (upper == lower || lag_is_above(inference, lower, upper))
        return false;

    for (uint32_t high = 0; high < count; high++) {
        if (high != upper && !lag_is_above(inference, high, upper))
            continue;
        for (uint32_t low = 0; low < count; low++)
            inference->above[high * count + low] |=
                low == lower || lag_is_above(inference, lower, low);
    }
    return true;
}

void lag_rank_types(struct lag_inference *inference)
{
    size_t count = inference->types.count;

    inference->above = lag_new_array(bool, (count * count));
    for (uint32_t lower = LAG_RUN_TYPE + 1; lower < count; lower++) {
        struct lag_object_type *type = lag_type_at(inference, lower);

        lag_put_above(inference, LAG_RUN_TYPE, lower);
        if (type->nested_in != LAG_NONE && !lag_put_above(inference, type->nested_in, lower))
            type->nested_in = LAG_NONE;
    }

    for (uint32_t lower = LAG_RUN_TYPE + 1; lower < count; lower++) {
        for (uint32_t upper = LAG_RUN_TYPE + 1; upper < count; upper++) {
            if (lag_is_parent_by_records(inference, upper, lower))
                lag_put_above(inference, upper, lower);
        }
    }
}

static uint32_t type_of_mention(const struct lag_inference *inference, uint32_t mention)
{
    return lag_object_at(inference, lag_object_in(mention))->type;
}

static bool is_outspoken(const struct lag_inference *inference, uint32_t mention)
{
    uint32_t type = type_of_mention(inference, mention);

    return !(mention & LAG_ASIDE) && type != LAG_RUN_TYPE &&
           lag_type_at(inference, type)->form != LAG_ID_HOST;
}

/* In "worker 2 finished job 17", one of a few acts on one of many. */
static bool is_finer(const struct lag_inference *inference, uint32_t type, uint32_t than)
{
    const struct lag_object_type *other = lag_type_at(inference, than);

    if (lag_is_above(inference, than, type))
        return true;
    return other->form <= LAG_ID_NAME && !other->declared &&
           other->spoken > other->members.count * LONG_SERVICE &&
           lag_type_at(inference, type)->form != LAG_ID_HOST &&
           !lag_is_above(inference, type, than) &&
           lag_type_at(inference, type)->members.count > other->members.count * FAR_MORE_NUMEROUS;
}

/* The first object that the message names, or failing that the thread; then down to the finest. */
static uint32_t find_subject(const struct lag_inference *inference, const struct lag_row *row,
                             const bool *finer)
{
    const uint32_t *mentions = lag_mentions_of(inference, row);
    uint32_t subject = LAG_NONE;
    bool outspoken = false;

    for (unsigned i = 0; i < row->mention_count && !outspoken; i++) {
        outspoken = is_outspoken(inference, mentions[i]);
        if (outspoken || subject == LAG_NONE)
            subject = mentions[i];
    }

    for (unsigned i = 0; i < row->mention_count; i++) {
        if (outspoken && mentions[i] & LAG_ASIDE)
            continue;
        if (finer[type_of_mention(inference, subject) * inference->types.count +
                  type_of_mention(inference, mentions[i])])
            subject = mentions[i];
    }
    return subject;
}

/* Adds to a short list unless it is full or has the value. */
static void add_distinct(uint32_t *list, unsigned room, uint32_t value)
{
    for (unsigned i = 0; i < room && list[i] != value; i++) {
        if (list[i] == LAG_NONE) {
            list[i] = value;
            return;
        }
    }
}

void lag_add_witness(struct lag_inference *inference, uint32_t object, uint32_t log)
{
    add_distinct(inference->biographies[object].witnesses, LAG_MOST_WITNESSES, log);
}

static void note_templates(struct lag_inference *inference, uint32_t index)
{
    const struct lag_row *row = &inference->rows.items[index];
    const uint32_t *mentions = lag_mentions_of(inference, row);

    for (unsigned i = 0; i < row->mention_count; i++) {
        struct lag_object_type *type =
            lag_type_at(inference, type_of_mention(inference, mentions[i]));

        if (type->templates[LAG_ENOUGH_TEMPLATES - 1] == LAG_NONE)
            add_distinct(type->templates, LAG_ENOUGH_TEMPLATES,
                         lag_statement_of(inference, index)->template);
    }
}

/* Square, by type: whether the second is finer than the first. */
static bool *compare_all_types(const struct lag_inference *inference)
{
    size_t count = inference->types.count;
    bool *finer = lag_new_array(bool, (count * count));

    for (size_t i = 0; i < count * count; i++)
        finer[i] = is_finer(inference, (uint32_t)(i % count), (uint32_t)(i / count));
    return finer;
}

void lag_find_subjects(struct lag_inference *inference)
{
    LAG_AUTO_FREE uint8_t *noted = lag_new_array(uint8_t, inference->summary->shapes.count);
    LAG_AUTO_FREE bool *finer = compare_all_types(inference);

    inference->biographies =
        lag_reallocate(NULL, inference->objects.count, sizeof(struct lag_biography));
    lag_for_each (type, &inference->types) {
        memset(type->templates, UINT8_MAX, sizeof(type->templates));
        lag_for_each (member, &type->members)
            inference->biographies[*member] = (struct lag_biography){
                .enclosed_by = LAG_NONE, .witnesses = {LAG_NONE, LAG_NONE, LAG_NONE}};
    }

    for (uint32_t log = 0; log < inference->logs.count; log++) {
        for (uint32_t index = inference->logs.items[log].first;
             index < inference->logs.items[log].end; index++) {
            struct lag_row *row = &inference->rows.items[index];

            if (!row->mention_count)
                continue;
            row->subject = find_subject(inference, row, finer);
            if (noted[row->shape] < ROWS_NOTED_OF_A_SHAPE) {
                noted[row->shape]++;
                note_templates(inference, index);
            }
            if (lag_statement_of(inference, index)->sense.verb || row->subject & LAG_ASIDE)
                lag_add_witness(inference, lag_object_in(row->subject), log);
        }
    }
}
