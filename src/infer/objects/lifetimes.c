/*
 * When each object started and ended, and how. The span from first to last mention would not do:
 * a late clean-up line stretches it, and time in a queue is not work.
 */
#include "infer/objects/inference.h"

#include <math.h>

#include "base/statistics.h"

enum {
    /* A statement that tells of the same object's end this often tells of something else. */
    REPEATS_OF_PROGRESS = 3,
    REPEATS_OF_COMPLAINT = 6,

    LEAST_FIRST_PERCENT = 25,
    LEAST_OUTSPOKEN_PERCENT = 30,
    LONGEST_SHORT_LIST = 16,
};

#define LONGEST_DURATION (30 * LAG_DAY)
#define START_LINE_SLACK (10 * LAG_SECOND)

/* How one template is used, among those that tell of an end. */
struct habit {
    uint32_t records;
    uint32_t objects; /* counted anew each time that one begins again */
    uint32_t firsts;  /* objects for which it is the first to tell of an end */
    uint32_t last_round;
};

struct biographer {
    struct lag_inference *inference;
    uint32_t *signs;  /* the rows that have a verb, by subject and then time */
    uint32_t *starts; /* of each object's signs */
    struct habit *habits;
    uint32_t round;
    bool *outspoken; /* by type: messages name it when it ends, so threads' names need not count */
};

struct signs {
    uint32_t *rows;
    size_t count;
};

static enum lag_verb verb_of(const struct lag_inference *inference, uint32_t row)
{
    const struct lag_sense *sense = &lag_statement_of(inference, row)->sense;

    if (inference->rows.items[row].cause != LAG_NONE && !sense->verb)
        return LAG_VERB_FAILED;
    return sense->verb;
}

static bool is_sign(const struct lag_inference *inference, uint32_t row)
{
    return inference->rows.items[row].subject != LAG_NONE && verb_of(inference, row);
}

static bool is_aside(const struct lag_inference *inference, uint32_t row)
{
    return inference->rows.items[row].subject & LAG_ASIDE;
}

static bool has_duration(const struct lag_inference *inference, uint32_t row)
{
    return lag_statement_of(inference, row)->duration_hole >= 0;
}

static int compare_rows(const void *a, const void *b, void *context)
{
    uint32_t left = *(const uint32_t *)a;
    uint32_t right = *(const uint32_t *)b;

    return LAG_COMPARE(lag_row_time(context, left), lag_row_time(context, right))
               ?: LAG_COMPARE(left, right);
}

static struct signs signs_of(const struct biographer *biographer, uint32_t object)
{
    return (struct signs){biographer->signs + biographer->starts[object],
                          biographer->starts[object + 1] - biographer->starts[object]};
}

static void sort_by_time(struct lag_inference *inference, struct signs signs)
{
    if (signs.count > LONGEST_SHORT_LIST) {
        qsort_r(signs.rows, signs.count, sizeof(*signs.rows), compare_rows, inference);
        return;
    }

    for (size_t i = 1; i < signs.count; i++) {
        uint32_t row = signs.rows[i];
        size_t at = i;

        for (; at && lag_row_time(inference, signs.rows[at - 1]) > lag_row_time(inference, row);
             at--)
            signs.rows[at] = signs.rows[at - 1];
        signs.rows[at] = row;
    }
}

static void gather_signs(struct biographer *biographer)
{
    struct lag_inference *inference = biographer->inference;
    uint32_t *starts = lag_new_array(uint32_t, inference->objects.count + 1);

    for (uint32_t row = 0; row < inference->rows.count; row++) {
        if (is_sign(inference, row))
            starts[lag_object_in(inference->rows.items[row].subject)]++;
    }
    for (size_t i = 1; i <= inference->objects.count; i++)
        starts[i] += starts[i - 1];

    biographer->starts = starts;
    biographer->signs = lag_new_array(uint32_t, starts[inference->objects.count]);
    for (uint32_t row = (uint32_t)inference->rows.count; row-- > 0;) {
        if (is_sign(inference, row))
            biographer->signs[--starts[lag_object_in(inference->rows.items[row].subject)]] = row;
    }
}

static struct habit *habit_of(const struct biographer *biographer, uint32_t row)
{
    return &biographer->habits[lag_statement_of(biographer->inference, row)->template];
}

static void learn_repeats(struct biographer *biographer, uint32_t type)
{
    struct lag_inference *inference = biographer->inference;
    const lag_indexes *members = &lag_type_at(inference, type)->members;
    size_t named_at_end = 0;

    lag_for_each (member, members) {
        struct signs signs = signs_of(biographer, *member);
        const struct habit *opener = NULL;
        bool named = false;

        sort_by_time(inference, signs);
        for (size_t i = 0; i < signs.count; i++) {
            struct habit *habit = habit_of(biographer, signs.rows[i]);

            if (!opener && !lag_verb_ends(verb_of(inference, signs.rows[i])) &&
                !is_aside(inference, signs.rows[i]))
                opener = habit;
            biographer->round += i == 0 || habit == opener;
            habit->records++;
            habit->objects += habit->last_round != biographer->round;
            habit->last_round = biographer->round;
            named |= lag_verb_ends(verb_of(inference, signs.rows[i])) &&
                     !is_aside(inference, signs.rows[i]);
        }
        named_at_end += named;
    }
    biographer->outspoken[type] =
        lag_at_least(named_at_end, members->count, LEAST_OUTSPOKEN_PERCENT);
}

/* The sign's verb, unless it cannot be about the life of its subject. */
static enum lag_verb heeded_verb(const struct biographer *biographer,
                                 const struct lag_object *object, uint32_t row)
{
    const struct lag_inference *inference = biographer->inference;
    const struct habit *habit = habit_of(biographer, row);
    enum lag_verb verb = verb_of(inference, row);
    unsigned repeats = verb == LAG_VERB_FAILED ? REPEATS_OF_COMPLAINT : REPEATS_OF_PROGRESS;

    if (lag_row_time(inference, row) == LAG_NO_TIME && object->last_time != LAG_NO_TIME)
        return LAG_VERB_NONE;
    if (lag_verb_ends(verb) && habit->records >= (uint64_t)habit->objects * repeats)
        return LAG_VERB_NONE;
    if (!is_aside(inference, row))
        return verb;
    if (biographer->outspoken[object->type] && !has_duration(inference, row))
        return LAG_VERB_NONE;

    /* A thread outlives many small things that start, stop and go wrong on it. */
    bool is_error = inference->summary->shapes.items[inference->rows.items[row].shape].key.level >=
                    LAG_LEVEL_ERROR;
    return verb == LAG_VERB_DONE || (verb == LAG_VERB_FAILED && is_error) ? verb : LAG_VERB_NONE;
}

static void learn_first_end(struct biographer *biographer, uint32_t object)
{
    const struct lag_object *own = lag_object_at(biographer->inference, object);
    struct signs signs = signs_of(biographer, object);

    for (size_t i = 0; i < signs.count; i++) {
        bool is_fallback =
            biographer->outspoken[own->type] && is_aside(biographer->inference, signs.rows[i]);

        if (!is_fallback && lag_verb_ends(heeded_verb(biographer, own, signs.rows[i]))) {
            habit_of(biographer, signs.rows[i])->firsts++;
            return;
        }
    }
}

/* The others are epilogues, such as a clean-up that follows success and failure alike. */
static bool usually_comes_first(const struct biographer *biographer, uint32_t row)
{
    const struct habit *habit = habit_of(biographer, row);

    return lag_at_least(habit->firsts, habit->objects, LEAST_FIRST_PERCENT);
}

static bool is_better_ending(const struct biographer *biographer, const struct lag_life *life,
                             uint32_t row, enum lag_verb verb)
{
    const struct lag_inference *inference = biographer->inference;

    if (!life->ending)
        return true;

    uint32_t type =
        lag_object_at(inference, lag_object_in(inference->rows.items[row].subject))->type;
    if (biographer->outspoken[type] &&
        is_aside(inference, row) != is_aside(inference, life->closing))
        return !is_aside(inference, row);
    if (verb == life->ending &&
        has_duration(inference, row) != has_duration(inference, life->closing))
        return has_duration(inference, row);
    if (verb == life->ending)
        return verb == LAG_VERB_DONE && is_aside(inference, row);
    if (!usually_comes_first(biographer, row))
        return false;

    bool survived = life->ending == LAG_VERB_FAILED && verb == LAG_VERB_DONE;
    return survived || !usually_comes_first(biographer, life->closing);
}

/* In nanoseconds. */
static double printed_duration(const struct lag_inference *inference, uint32_t row)
{
    const struct lag_statement *statement = lag_statement_of(inference, row);
    const char *marks = inference->summary->shapes.items[inference->rows.items[row].shape].marks;
    struct lag_values values;
    double duration = 0;

    lag_values_of(inference, row, &values);
    for (int part = 0; part < LAG_MOST_DURATION_PARTS && statement->duration_scales[part] > 0;
         part++) {
        int hole = statement->duration_hole + part;

        duration +=
            lag_hole_number(marks[hole], values.items[hole]) * statement->duration_scales[part];
    }
    return duration;
}

/*
 * A printed duration is exact, while stamps are cut to the clock's tick. But one that reaches far
 * back before the start line is about something else, as in "next run in 3600 s".
 */
static void apply_duration(const struct lag_inference *inference, struct lag_life *life)
{
    double printed = printed_duration(inference, life->closing);
    double longest = life->measured
                         ? (double)(life->end - life->start) * 2 + (double)START_LINE_SLACK
                         : (double)LONGEST_DURATION;

    if (printed > LAG_MIN(longest, (double)LONGEST_DURATION))
        return;

    lag_time duration = llround(printed);
    lag_time start = life->end - duration;

    if (start < life->start && life->start - start < inference->tick)
        start = life->start;
    life->start = start;
    life->end = start + duration;
    life->ready = LAG_MIN(life->ready, start);
    life->measured = true;
}

static struct lag_life close_life(const struct lag_inference *inference, struct lag_life life,
                                  uint32_t first_row, uint32_t last_row)
{
    bool has_start = life.opening != LAG_NONE;

    life.opening = has_start ? life.opening : first_row;
    life.closing = life.ending ? life.closing : last_row;
    life.end = lag_row_time(inference, life.closing);
    life.start = LAG_MIN(lag_row_time(inference, life.opening), life.end);
    life.ready = LAG_MIN(lag_row_time(inference, first_row), life.start);

    /* In "timed out after 5 s" the time is not how long the work ran. */
    bool trusts_duration = life.ending && has_duration(inference, life.closing) &&
                           (life.ending == LAG_VERB_DONE || !has_start);
    life.measured = has_start;
    if (trusts_duration && life.end != LAG_NO_TIME)
        apply_duration(inference, &life);
    return life;
}

struct story {
    uint32_t object;
    struct lag_life life;
    uint32_t first_row; /* of the current try */
    uint32_t opener;    /* the template that the object first began with */
};

static void begin_next_try(struct lag_inference *inference, struct story *story, uint32_t row)
{
    struct lag_earlier_try try = {story->object, LAG_NONE,
                                  close_life(inference, story->life, story->first_row, row)};

    lag_push(&inference->earlier_tries, try);
    story->life = (struct lag_life){.opening = LAG_NONE, .closing = LAG_NONE, .begun = true};
    story->first_row = row;
}

/* An object that ends and then begins again as before is being retried, or its id used again. */
static void take_beginning(struct lag_inference *inference, struct story *story, uint32_t row,
                           enum lag_verb verb)
{
    struct lag_life *life = &story->life;
    uint32_t template = lag_statement_of(inference, row)->template;
    bool started_so = life->opening != LAG_NONE &&
                      template == lag_statement_of(inference, life->opening)->template;

    if ((life->ending >= LAG_VERB_CANCELLED && (template == story->opener || started_so)) ||
        (life->ending && life->begun && template == story->opener && started_so))
        begin_next_try(inference, story, row);
    if (story->opener == LAG_NONE)
        story->opener = template;

    /* Within one tick, another log's start may be sorted after the end. */
    if (life->ending && lag_row_time(inference, row) != lag_row_time(inference, life->closing))
        return;
    life->begun = true;
    if (verb == LAG_VERB_STARTED && life->opening == LAG_NONE)
        life->opening = row;
}

/* A failure that announces a retry closes its try, whatever the next sign is. */
static void take_ending(struct biographer *biographer, struct story *story, uint32_t row,
                        enum lag_verb verb)
{
    struct lag_life *life = &story->life;
    bool was_retried = life->ending == LAG_VERB_FAILED &&
                       lag_statement_of(biographer->inference, life->closing)->sense.retry;

    if (was_retried &&
        (verb == LAG_VERB_DONE || lag_statement_of(biographer->inference, row)->sense.retry))
        begin_next_try(biographer->inference, story, life->closing);
    if (is_better_ending(biographer, life, row, verb)) {
        life->closing = row;
        life->ending = verb;
    }
}

static void write_life(struct biographer *biographer, uint32_t index)
{
    struct lag_inference *inference = biographer->inference;
    struct lag_object *object = lag_object_at(inference, index);
    struct lag_object_type *type = lag_type_at(inference, object->type);
    struct signs signs = signs_of(biographer, index);
    struct story story = {
        index, {.opening = LAG_NONE, .closing = LAG_NONE}, object->first_row, LAG_NONE};

    for (size_t i = 0; i < signs.count && type->form != LAG_ID_HOST; i++) {
        enum lag_verb verb = heeded_verb(biographer, object, signs.rows[i]);

        if (lag_verb_ends(verb))
            take_ending(biographer, &story, signs.rows[i], verb);
        else if (verb)
            take_beginning(inference, &story, signs.rows[i], verb);
    }

    *lag_life_of(inference, index) =
        close_life(inference, story.life, story.first_row, object->last_row);
    type->begun += story.life.begun;
    type->ended += story.life.ending != LAG_VERB_NONE;
    type->done += story.life.ending == LAG_VERB_DONE;
}

void lag_find_lifetimes(struct lag_inference *inference)
{
    struct biographer biographer = {
        .inference = inference,
        .habits = lag_new_array(struct habit, inference->vocabulary->templates->list.count),
        .outspoken = lag_new_array(bool, inference->types.count),
    };

    gather_signs(&biographer);
    for (uint32_t type = LAG_RUN_TYPE + 1; type < inference->types.count; type++)
        learn_repeats(&biographer, type);
    for (uint32_t object = LAG_RUN_OBJECT + 1; object < inference->objects.count; object++) {
        if (lag_object_at(inference, object)->same == object)
            learn_first_end(&biographer, object);
    }

    for (uint32_t index = LAG_RUN_OBJECT + 1; index < inference->objects.count; index++) {
        if (lag_object_at(inference, index)->same == index)
            write_life(&biographer, index);
    }

    free(biographer.signs);
    free(biographer.starts);
    free(biographer.habits);
    free(biographer.outspoken);
}
