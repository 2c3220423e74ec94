#include "formats/access_log.h"

#include "base/units.h"

enum {
    STATUS_SIZE = 3,
    MOST_WORDS_BEFORE_TIME = 4,
    /* "25/Mar/2024:10:00:00" */
    SHORTEST_TIME = 20,
};

struct standard_part {
    struct lag_text client;
    struct lag_text user;
    struct lag_text time;
    struct lag_text request;
    struct lag_text status;
    struct lag_text bytes;
};

/* Up to the next blank outside quotes. */
static struct lag_text take_word(struct lag_text *rest)
{
    bool quoted = false;
    size_t size = 0;

    for (; size < rest->size && (quoted || rest->data[size] != ' '); size++) {
        quoted ^= rest->data[size] == '"';
        size += rest->data[size] == '\\' && size + 1 < rest->size;
    }

    struct lag_text word = lag_text_head(*rest, size);
    *rest = lag_text_trim(lag_text_skip(*rest, size));
    return word;
}

static bool is_quoted(struct lag_text word)
{
    return word.size > 1 && word.data[0] == '"' && lag_text_ends_with(word, "\"");
}

static struct lag_text unquoted(struct lag_text word)
{
    return is_quoted(word) ? (struct lag_text){word.data + 1, word.size - 2} : word;
}

static bool take_standard_part(struct lag_text *rest, struct standard_part *ret)
{
    ret->client = lag_text_split(rest, ' ');
    ret->user = lag_text_of("-");
    for (int i = 1; i < MOST_WORDS_BEFORE_TIME && !lag_text_starts_with(*rest, "["); i++)
        ret->user = lag_text_split(rest, ' ');

    ret->time = lag_text_split(rest, ']');
    if (ret->time.size <= SHORTEST_TIME || ret->time.data[0] != '[' ||
        !lag_text_starts_with(*rest, " \""))
        return false;

    ret->time = lag_text_skip(ret->time, 1);
    *rest = lag_text_trim(*rest);
    ret->request = unquoted(take_word(rest));
    ret->status = take_word(rest);
    ret->bytes = take_word(rest);
    return ret->status.size == STATUS_SIZE && lag_text_all(ret->status, lag_is_digit);
}

bool lag_is_access_line(struct lag_text line)
{
    return take_standard_part(&line, &(struct standard_part){0});
}

static void add_unless_dash(struct lag_fields *fields, const char *key, struct lag_text value)
{
    if (value.size && !lag_text_is(value, "-"))
        lag_fields_add(fields, lag_text_of(key), value);
}

static bool is_number(struct lag_text word)
{
    return lag_text_all(lag_text_split(&word, '.'), lag_is_digit) &&
           (!word.size || lag_text_all(word, lag_is_digit));
}

static bool is_in_number(char c)
{
    return lag_is_digit(c) || c == '.';
}

static bool has_unit_of_time(struct lag_text word)
{
    const char *end = lag_skip_while(word.data, lag_text_end(word), is_in_number);

    if (!is_number(lag_text_between(word.data, end)))
        return false;

    const struct lag_unit *unit = lag_unit_find(lag_text_between(end, lag_text_end(word)));
    return unit && unit->dimension == LAG_DIMENSION_DURATION;
}

/* Where the duration stands, or NULL. Sizes and counters are integers too, but never decimals. */
static const char *find_duration(struct lag_text extensions)
{
    const char *decimal = NULL;
    const char *number = NULL;
    size_t numbers = 0;

    while (extensions.size) {
        struct lag_text word = take_word(&extensions);

        if (is_number(word)) {
            number = word.data;
            numbers++;
            if (!decimal && lag_text_has(word, '.'))
                decimal = word.data;
        } else if (has_unit_of_time(word)) {
            return word.data;
        }
    }
    return decimal ?: (numbers == 1 ? number : NULL);
}

/* A proxy prints where it sent the request with a port, as "10.1.1.2:80" or "http://10.1.1.2:80".
 */
static bool is_upstream(struct lag_text word)
{
    struct lag_text port = lag_text_after_last(word, ':');

    return port.size && port.size < word.size && lag_text_all(port, lag_is_digit) &&
           lag_text_has(word, '.') && !lag_text_has(word, ' ');
}

static void add_extension(struct lag_fields *fields, struct lag_text word, const char *duration,
                          char *next_letter)
{
    char key[] = "extra_?";

    if (lag_logfmt_key(word).size) {
        lag_read_logfmt(word, fields);
    } else if (word.data == duration && !lag_fields_find(fields, "duration").data) {
        lag_fields_add(fields, lag_text_of("duration"), word);
    } else if (is_upstream(unquoted(word)) && !lag_fields_find(fields, "upstream").data) {
        lag_fields_add(fields, lag_text_of("upstream"), unquoted(word));
    } else {
        key[strlen(key) - 1] = *next_letter;
        *next_letter += *next_letter < 'z';
        add_unless_dash(fields, key, unquoted(word));
    }
}

void lag_read_access_line(struct lag_text line, struct lag_fields *fields)
{
    struct standard_part part;
    char next_letter = 'a';

    if (!take_standard_part(&line, &part))
        return;

    lag_fields_add(fields, lag_text_of("time"), part.time);
    lag_fields_add(fields, lag_text_of("message"), part.request);
    add_unless_dash(fields, "client", part.client);
    add_unless_dash(fields, "user", part.user);
    add_unless_dash(fields, "status", part.status);
    add_unless_dash(fields, "bytes", part.bytes);

    if (lag_text_starts_with(line, "\"")) {
        add_unless_dash(fields, "referrer", unquoted(take_word(&line)));
        if (lag_text_starts_with(line, "\""))
            add_unless_dash(fields, "user_agent", unquoted(take_word(&line)));
    }

    const char *duration = find_duration(line);
    while (line.size)
        add_extension(fields, take_word(&line), duration, &next_letter);
}
