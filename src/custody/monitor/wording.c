#include "custody/monitor/wording.h"

#include <unistd.h>

#include "input/scratch.h"

enum {
    LONGEST_COMMAND = 64 * 1024,
};

static bool is_printable(char c)
{
    return c >= ' ' && c <= '~';
}

void lag_notify(const char *format, ...)
{
    LAG_AUTO_VECTOR lag_buffer line = {0};
    va_list arguments;

    va_start(arguments, format);
    LAG_AUTO_FREE char *text = lag_format_list(format, arguments);
    va_end(arguments);

    lag_append_string(&line, "lagstitch: ");
    for (const char *at = text; *at; at++) {
        if (is_printable(*at))
            lag_append_char(&line, *at);
        else
            lag_append_format(&line, "\\x%02x", (uint8_t)*at);
    }
    lag_append_char(&line, '\n');
    lag_error_destroy(lag_write_all(STDERR_FILENO, lag_buffer_text(&line), "standard error"));
}

void lag_notify_of(struct lag_error *error, const char *consequence)
{
    if (error)
        lag_notify("%s: %s", consequence, error->message);
    lag_error_destroy(error);
}

/* Returns how many bytes it took. */
static size_t append_json_character(lag_buffer *into, struct lag_text text)
{
    size_t length = lag_utf8_length(text);
    uint8_t first = (uint8_t)text.data[0];
    bool is_c1_control = length == 2 && first == 0xc2 && (uint8_t)text.data[1] < 0xa0;

    if (first == '"' || first == '\\')
        lag_append_format(into, "\\%c", first);
    else if (is_printable(text.data[0]) || (length > 1 && !is_c1_control))
        lag_append(into, lag_text_head(text, length));
    else
        lag_append_format(into, "\\u%04x", (uint8_t)text.data[is_c1_control]);
    return length ?: 1;
}

void lag_append_json_member(lag_buffer *into, const char *key, const char *value)
{
    lag_append_format(into, "\"%s\":\"", key);
    for (struct lag_text rest = lag_text_of(value); rest.size;)
        rest = lag_text_skip(rest, append_json_character(into, rest));
    lag_append_char(into, '"');
}

static bool needs_no_quotes(char c)
{
    return lag_is_alnum(c) || lag_is_one_of(c, "%+,-./:=@_");
}

static void append_word(lag_buffer *into, const char *word)
{
    if (lag_text_all(lag_text_of(word), needs_no_quotes)) {
        lag_append_string(into, word);
        return;
    }

    lag_append_char(into, '\'');
    for (; *word; word++) {
        if (*word == '\'')
            lag_append_string(into, "'\\''");
        else
            lag_append_char(into, *word);
    }
    lag_append_char(into, '\'');
}

char *lag_quote_command(const char *const *command)
{
    lag_buffer text = {0};

    for (; *command && text.count <= LONGEST_COMMAND; command++) {
        if (text.count)
            lag_append_char(&text, ' ');
        append_word(&text, *command);
    }
    if (text.count > LONGEST_COMMAND) {
        text.count = LONGEST_COMMAND;
        lag_append_string(&text, " ...");
    }
    return lag_buffer_take(&text);
}
