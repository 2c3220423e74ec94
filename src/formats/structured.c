#include "formats/structured.h"

#include "base/statistics.h"
#include "formats/access_log.h"
#include "formats/logfmt_line.h"
#include "formats/message_level.h"
#include "formats/stack_trace.h"
#include "formats/tagged_line.h"

enum {
    STRUCTURED_PERCENT = 50,
    LEAST_LOGFMT_FIELDS = 2,
};

static struct lag_text read_json(struct lag_structured *reader, struct lag_text text,
                                 bool *is_whole)
{
    const char *end = lag_text_end(text);

    /* An object that is spread out closes at its own depth. What follows is not part of it. */
    for (struct lag_text rest = text; rest.size;) {
        struct lag_text line = lag_text_split(&rest, '\n');

        if (!reader->spread_out ||
            (line.size > reader->indent && line.data[reader->indent] == '}')) {
            end = lag_text_end(line);
            break;
        }
    }

    *is_whole = lag_read_json_object(&reader->json, lag_text_between(text.data, end),
                                     &reader->mapper.fields);
    text = lag_text_between(end, lag_text_end(text));
    return reader->in_array && lag_text_is(lag_text_trim(text), "]") ? lag_text_head(text, 0)
                                                                     : text;
}

static bool is_message_key(const char *name)
{
    return lag_text_listed(lag_text_of(name), "message msg");
}

/* Without a group for it, the message is what the pattern leaves of the line. */
static void read_groups(struct lag_structured *reader, struct lag_text line)
{
    bool has_message = false;

    if (!lag_match_find(reader->match, line, 0))
        return;

    for (unsigned group = 1; group <= lag_regex_group_count(reader->pattern); group++) {
        const char *name = lag_regex_group_name(reader->pattern, group);
        struct lag_text value = lag_match_group(reader->match, group);

        if (name && value.data) {
            lag_fields_add(&reader->mapper.fields, lag_text_of(name), lag_text_trim(value));
            has_message |= is_message_key(name);
        }
    }

    const char *end = lag_text_end(lag_match_group(reader->match, 0));
    if (!has_message)
        lag_fields_add(&reader->mapper.fields, lag_text_of("message"),
                       lag_text_trim(lag_text_between(end, lag_text_end(line))));
}

/* Returns the lines that follow the structured part, from the newline before them. */
static struct lag_text read_fields(struct lag_structured *reader, enum lag_syntax syntax,
                                   struct lag_text text, bool *is_whole)
{
    struct lag_text rest = text;
    struct lag_text line = lag_text_split(&rest, '\n');

    *is_whole = true;
    rest = lag_text_skip(text, line.size);
    lag_fields_clear(&reader->mapper.fields);
    if (syntax == LAG_SYNTAX_JSON)
        rest = read_json(reader, text, is_whole);
    else if (syntax == LAG_SYNTAX_LOGFMT)
        *is_whole = lag_read_logfmt_line(line, &reader->requoted, &reader->mapper.fields);
    else if (syntax == LAG_SYNTAX_ACCESS)
        lag_read_access_line(line, &reader->mapper.fields);
    else if (syntax == LAG_SYNTAX_TAGGED)
        lag_read_tagged_line(line, &reader->mapper.fields);
    else
        read_groups(reader, lag_without_line_end(line));
    return rest;
}

/* The text itself becomes the message, so that nothing in it is lost. */
static void keep_as_written(struct lag_text text, struct lag_record *record)
{
    record->message = text;
    record->headline = lag_without_line_end(lag_text_split(&text, '\n'));
    record->fields = lag_text_of("");
    record->cause = lag_find_cause(text);
}

bool lag_structured_read(struct lag_structured *reader, enum lag_syntax syntax,
                         struct lag_text text, struct lag_record *record)
{
    bool is_whole;
    struct lag_text later_lines = read_fields(reader, syntax, text, &is_whole);

    record->time = LAG_NO_TIME;
    record->level = LAG_LEVEL_NONE;
    record->host = record->thread = record->context = record->logger = lag_text_of("");
    lag_map_fields(&reader->mapper, later_lines, record);
    if (!record->level && syntax == LAG_SYNTAX_JSON)
        record->level = lag_level_at_head(record->message);
    if (!is_whole)
        keep_as_written(text, record);
    return is_whole || syntax != LAG_SYNTAX_JSON;
}

bool lag_structured_read_message(struct lag_structured *reader, struct lag_text text,
                                 struct lag_record *record)
{
    if (!lag_text_starts_with(text, "{"))
        return false;

    bool is_whole;
    struct lag_text later_lines = read_fields(reader, LAG_SYNTAX_JSON, text, &is_whole);

    if (is_whole)
        lag_map_fields(&reader->mapper, later_lines, record);
    return is_whole;
}

static bool opens_object(struct lag_text line, size_t indent)
{
    const char *brace = lag_skip_while(line.data, lag_text_end(line), lag_is_blank);
    struct lag_text rest = lag_text_between(brace, lag_text_end(line));

    if (!lag_text_starts_with(rest, "{") || (size_t)(brace - line.data) != indent)
        return false;
    rest = lag_text_trim(lag_text_skip(rest, 1));
    return !rest.size || rest.data[0] == '"';
}

static enum lag_syntax look_of(struct lag_text line)
{
    if (opens_object(line, 0) && lag_text_trim(line).size > 1)
        return LAG_SYNTAX_JSON;
    if (lag_logfmt_key(line).size)
        return LAG_SYNTAX_LOGFMT;
    if (lag_is_tagged_line(line))
        return LAG_SYNTAX_TAGGED;
    return lag_is_access_line(line) ? LAG_SYNTAX_ACCESS : LAG_SYNTAX_NONE;
}

enum lag_syntax lag_structured_starts_record(struct lag_structured *reader, struct lag_text line)
{
    if (reader->pattern)
        return lag_match_find(reader->match, lag_without_line_end(line), 0) ? LAG_SYNTAX_PATTERN
                                                                            : LAG_SYNTAX_NONE;
    if (lag_structured_has_all_records(reader))
        return opens_object(line, reader->indent) ? LAG_SYNTAX_JSON : LAG_SYNTAX_NONE;

    enum lag_syntax syntax = look_of(line);
    if (!syntax || syntax == reader->syntax)
        return syntax;

    /* Among lines of another kind, this is a record if it has a time, and else a dump. */
    bool is_whole;

    read_fields(reader, syntax, line, &is_whole);
    return lag_find_time_field(&reader->mapper).size ? syntax : LAG_SYNTAX_NONE;
}

const struct lag_regex *lag_best_pattern(const struct lag_layout_hints *hints, struct lag_text head)
{
    const struct lag_regex *best = NULL;
    size_t most = 0;

    lag_for_each (pattern, &hints->patterns) {
        struct lag_match *match = lag_match_create(*pattern);
        size_t count = 0;

        for (struct lag_text rest = head; rest.size;)
            count += lag_match_find(match, lag_without_line_end(lag_text_split(&rest, '\n')), 0);
        lag_match_destroy(match);

        if (count > most) {
            best = *pattern;
            most = count;
        }
    }
    return best;
}

/* Objects as a pretty-printer leaves them, one after another or in an array. */
static bool learn_indented_json(struct lag_structured *reader, struct lag_text head)
{
    struct lag_text line = lag_text_split(&head, '\n');
    bool is_array = lag_text_is(lag_text_trim(line), "[");

    if (is_array)
        line = lag_text_split(&head, '\n');

    size_t indent =
        (size_t)(lag_skip_while(line.data, lag_text_end(line), lag_is_blank) - line.data);
    bool spread_out = lag_text_is(lag_text_trim(line), "{");

    if (!opens_object(line, indent) || !(is_array || spread_out))
        return false;
    reader->indent = indent;
    reader->spread_out = spread_out;
    reader->in_array = is_array;
    return true;
}

static enum lag_syntax learn_syntax(struct lag_structured *reader, const lag_line_starts *lines)
{
    size_t votes[LAG_SYNTAX_PATTERN] = {0};
    size_t total = 0;

    lag_for_each (start, lines) {
        struct lag_text line = lag_text_between(*start, strchrnul(*start, '\n'));
        enum lag_syntax syntax = look_of(line);

        lag_fields_clear(&reader->mapper.fields);
        if (syntax == LAG_SYNTAX_LOGFMT &&
            (!lag_read_logfmt_line(line, &reader->requoted, &reader->mapper.fields) ||
             reader->mapper.fields.extents.count < LEAST_LOGFMT_FIELDS))
            syntax = LAG_SYNTAX_NONE;
        votes[syntax]++;
        total += syntax || !lag_continues_record(line);
    }

    for (enum lag_syntax syntax = LAG_SYNTAX_JSON; syntax < LAG_SYNTAX_PATTERN; syntax++) {
        if (lag_at_least(votes[syntax], total, STRUCTURED_PERCENT))
            return syntax;
    }
    return LAG_SYNTAX_NONE;
}

/* The times are set out as a log of their own, from which the order of a date is learnt. */
static void learn_times(struct lag_structured *reader, const lag_line_starts *lines,
                        struct lag_text head, const struct lag_layout_hints *hints,
                        lag_time modified)
{
    LAG_AUTO_VECTOR lag_buffer times = {0};
    struct lag_layout layout;

    lag_for_each (start, lines) {
        struct lag_text rest = lag_text_between(*start, lag_text_end(head));
        struct lag_text text = rest;
        bool is_whole;

        if (lag_structured_starts_record(reader, lag_text_split(&rest, '\n')) != reader->syntax)
            continue;
        read_fields(reader, reader->syntax, text, &is_whole);
        lag_append(&times, lag_find_time_field(&reader->mapper));
        lag_append_char(&times, '\n');
    }

    lag_layout_learn(&layout, lag_buffer_padded(&times), hints, modified);
    reader->mapper.stamp = layout.stamp;
    reader->date_ambiguous = layout.date_ambiguous;
    memcpy(reader->unclear_zone, layout.unclear_zone, sizeof(reader->unclear_zone));
}

void lag_structured_init(struct lag_structured *reader, struct lag_text head,
                         const struct lag_layout_hints *hints, lag_time modified)
{
    LAG_AUTO_VECTOR lag_line_starts lines = {0};

    *reader = (struct lag_structured){.pattern = lag_best_pattern(hints, head),
                                      .mapper.date_order = hints->date_order};
    lag_stamp_reader_init(&reader->mapper.any_stamp, NULL, hints->clock, modified);
    lag_sample_lines(head, &lines);

    if (reader->pattern) {
        reader->syntax = LAG_SYNTAX_PATTERN;
        reader->match = lag_match_create(reader->pattern);
    } else {
        reader->syntax =
            learn_indented_json(reader, head) ? LAG_SYNTAX_JSON : learn_syntax(reader, &lines);
    }

    reader->mapper.takes_any_time = reader->syntax;
    if (reader->syntax)
        learn_times(reader, &lines, head, hints, modified);
}

void lag_structured_deinit(struct lag_structured *reader)
{
    lag_match_destroy(reader->match);
    free(reader->requoted.items);
    lag_json_reader_deinit(&reader->json);
    lag_field_mapper_deinit(&reader->mapper);
}
