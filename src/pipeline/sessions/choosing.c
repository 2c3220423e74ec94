/* Settles which field is which, and tells the user if an input has no such field. */
#include "pipeline/sessions/parsing.h"

enum {
    MOST_FIELDS_LISTED = 12,
    LEAST_DIGITS_SINCE_1970 = 9,
};

static char *list_fields(const struct lag_row_sample *sample)
{
    lag_buffer list = {0};

    for (uint32_t i = 0; i < sample->columns.count && i < MOST_FIELDS_LISTED; i++)
        lag_append_format(&list, "%s%s", i ? ", " : "its fields are ",
                          lag_string(&sample->names, i));
    lag_append_string(&list, sample->columns.count > MOST_FIELDS_LISTED ? ", ..." : "");
    lag_append_string(
        &list, sample->columns.count ? "" : "it has no fields, and --pattern can give it some");
    return lag_buffer_take(&list);
}

static void begin_choice(const struct lag_reading_options *options, struct lag_field_choice *choice)
{
    choice->names.count = 0;
    for (enum lag_session_field field = 0; field < LAG_SESSION_FIELD_COUNT; field++) {
        const char *name = options->sessions.fields[field];

        lag_push(&choice->names, (struct lag_text){name, name ? strlen(name) : 0});
    }
    lag_for_each (condition, &options->conditions)
        lag_push(&choice->names, condition->key);
}

/* Once the user has named any field, only those that cannot be done without are guessed. */
static void propose(const struct lag_reading_options *options, const struct lag_row_sample *sample,
                    struct lag_field_choice *choice, lag_buffer *flags)
{
    static const enum lag_session_field order[] = {LAG_FIELD_TIME, LAG_FIELD_TRANSACTION,
                                                   LAG_FIELD_SESSION, LAG_FIELD_SERVICE};
    struct lag_text *names = choice->names.items;

    for (size_t i = 0; i < LAG_COUNT_OF(order); i++) {
        bool is_wanted = !names[order[i]].data &&
                         (order[i] <= LAG_FIELD_SESSION || !lag_reads_sessions(options));
        const char *name = is_wanted ? lag_propose_field(sample, order[i], &choice->names) : NULL;

        if (name)
            names[order[i]] = lag_text_of(lag_arena_copy(&choice->arena, name, strlen(name)));
    }
    for (enum lag_session_field field = 0; field < LAG_SESSION_FIELD_COUNT; field++) {
        if (names[field].data && !options->sessions.fields[field])
            lag_append_format(flags, lag_text_has(names[field], ' ') ? " --%s '%s'" : " --%s %s",
                              lag_session_field_name(field), names[field].data);
    }
}

/* Their unit cannot be told from their size. */
static void doubt_small_times(struct lag_account *account, const struct lag_row_sample *sample,
                              uint32_t column)
{
    const lag_indexes *values = &sample->columns.items[column];
    struct lag_text time =
        values->count ? lag_strings_text(&sample->values, lag_last(values)) : lag_text_of("");
    size_t digits =
        (size_t)(lag_skip_while(time.data, lag_text_end(time), lag_is_digit) - time.data);

    if (digits < LEAST_DIGITS_SINCE_1970 && time.size &&
        strspn(time.data, "0123456789.,") == time.size)
        lag_push(&account->doubts,
                 lag_format("took times such as %s for seconds; give --time-unit if they are not, "
                            "and save a spreadsheet's days as dates",
                            time.data));
}

static void settle(struct lag_intake *intake, const struct lag_row_sample *sample,
                   struct lag_field_choice *choice, lag_buffer *flags)
{
    const struct lag_reading_options *options = intake->options;
    const struct lag_text *names = choice->names.items;
    uint32_t time = lag_sampled_column(sample, names[LAG_FIELD_TIME]);
    uint32_t transaction = names[LAG_FIELD_TRANSACTION].data
                               ? lag_sampled_column(sample, names[LAG_FIELD_TRANSACTION])
                               : LAG_NONE;

    choice->time_unit =
        options->sessions.time_unit
            ?: lag_unit_in_name(time == LAG_NONE ? names[LAG_FIELD_TIME]
                                                 : lag_strings_text(&sample->names, time));
    if (!choice->time_unit && time != LAG_NONE)
        doubt_small_times(&intake->account, sample, time);
    choice->first_position = options->sessions.first_position;
    if (choice->first_position == LAG_NONE) {
        choice->first_position =
            transaction != LAG_NONE && lag_guess_first_position(sample, transaction);
        lag_append_string(flags, choice->first_position ? " --first-child 1" : "");
    }
    choice->is_settled = true;
}

/* An array or an indented object, unless its items are each on a line. */
static bool is_json_document(struct lag_text head)
{
    struct lag_text first = lag_text_trim(lag_text_split(&head, '\n'));
    struct lag_text second = lag_text_trim(lag_text_split(&head, '\n'));

    return lag_text_starts_with(first, "[{") || lag_text_is(first, "{") ||
           (lag_text_is(first, "[") && lag_text_is(second, "{"));
}

/* Only the whole of an input shows that a key never comes. */
static struct lag_error *find_missing_field(const struct lag_chunk *chunk,
                                            const struct lag_field_choice *choice,
                                            const struct lag_row_sample *sample)
{
    struct lag_feed_reader *reader = chunk->feed->reader;
    LAG_AUTO_FREE char *layout = lag_describe_row_layout(&reader->layout);
    LAG_AUTO_FREE char *fields = list_fields(sample);
    uint32_t missing = lag_bind_fields(&reader->layout, &choice->names);

    if (reader->layout.syntax != LAG_ROWS_PATTERN &&
        is_json_document(lag_buffer_text(&chunk->bytes)))
        return lag_error_create("%s: its JSON is not one object on each line; rewrite it with jq "
                                "-c, and '.[]' for an array",
                                chunk->feed->name);
    for (enum lag_session_field field = LAG_FIELD_TIME; field <= LAG_FIELD_SESSION; field++) {
        if (!choice->names.items[field].data)
            return lag_error_create(
                "%s: read as %s, no field looks like the %s; %sgive --%s (%s)", chunk->feed->name,
                layout, lag_session_field_name(field),
                field == LAG_FIELD_TIME
                    ? "a time is a stamp, or a count from 1970 without exponent or grouping; "
                    : "",
                lag_session_field_name(field), fields);
        if (missing == LAG_NONE && chunk->feed->has_ended && sample->is_whole && sample->rows &&
            lag_sampled_column(sample, choice->names.items[field]) == LAG_NONE)
            missing = field;
    }
    if (missing == LAG_NONE)
        return NULL;
    return lag_error_create("%s: read as %s, it has no field '%.*s'; %s", chunk->feed->name, layout,
                            LAG_TEXT_ARGS(choice->names.items[missing]), fields);
}

void lag_learn_feed(struct lag_intake *intake, const struct lag_session_hooks *hooks,
                    struct lag_field_choice *choice, const struct lag_chunk *chunk)
{
    const struct lag_reading_options *options = intake->options;
    struct lag_feed_reader *reader = lag_new(struct lag_feed_reader);
    LAG_CLEANUP(lag_row_sample_deinit) struct lag_row_sample sample;
    LAG_AUTO_VECTOR lag_buffer flags = {0};

    chunk->feed->reader = reader;
    if (!choice->is_settled)
        begin_choice(options, choice);
    reader->clock = lag_intake_clock(intake, &(struct lag_content){.name = chunk->feed->name});
    lag_learn_row_layout(&reader->layout, lag_buffer_text(&chunk->bytes), &options->hints,
                         &choice->names);
    lag_sample_rows(&sample, &reader->layout, lag_buffer_text(&chunk->bytes));
    if (!sample.rows && chunk->feed->has_ended)
        return;
    if (!choice->is_settled)
        propose(options, &sample, choice, &flags);

    struct lag_error *error = find_missing_field(chunk, choice, &sample);
    reader->is_usable = !error;
    if (error)
        lag_push(&intake->account.errors, error);
    else if (!choice->is_settled)
        settle(intake, &sample, choice, &flags);
    if (!error && flags.count && hooks->chose)
        hooks->chose(hooks->context, lag_buffer_string(&flags) + 1);
}
