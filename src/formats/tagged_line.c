#include "formats/tagged_line.h"

#include "model/record.h"

enum {
    MOST_WORDS_OF_A_STAMP = 2,
};

struct parts {
    struct lag_text stamp;
    struct lag_text tags;
    struct lag_text level;
    struct lag_text message;
};

static bool take_apart(struct lag_text line, struct parts *ret)
{
    struct lag_text rest = line;

    for (int i = 0; i < MOST_WORDS_OF_A_STAMP && rest.size && lag_is_digit(rest.data[0]); i++)
        lag_text_split(&rest, ' ');
    ret->stamp = lag_text_trim(lag_text_between(line.data, rest.data));

    const char *tags = rest.data;
    while (lag_logfmt_key(rest).size)
        lag_text_split(&rest, ' ');
    ret->tags = lag_text_between(tags, rest.data);

    ret->level = lag_text_split(&rest, ' ');
    ret->level.size -= lag_text_ends_with(ret->level, ":");
    ret->message = rest;
    return ret->tags.size && lag_text_has(ret->stamp, ':') &&
           lag_text_all(ret->level, lag_is_upper) && lag_level_of(ret->level);
}

bool lag_is_tagged_line(struct lag_text line)
{
    return take_apart(line, &(struct parts){0});
}

void lag_read_tagged_line(struct lag_text line, struct lag_fields *fields)
{
    struct parts parts;

    if (!take_apart(line, &parts))
        return;

    lag_fields_add(fields, lag_text_of("time"), parts.stamp);
    lag_fields_add(fields, lag_text_of("level"), parts.level);
    lag_fields_add(fields, lag_text_of("message"), parts.message);
    lag_read_logfmt(parts.tags, fields);
}
