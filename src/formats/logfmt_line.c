#include "formats/logfmt_line.h"

/* The size of the quoted value that starts the text, with both quotes; 0 if it is not closed. */
static size_t quoted_size(struct lag_text text)
{
    for (size_t i = 1; i < text.size; i++) {
        if (text.data[i] == text.data[0])
            return i + 1;
        i += text.data[i] == '\\';
    }
    return 0;
}

static void append_in_double_quotes(lag_buffer *into, struct lag_text quoted)
{
    lag_append_char(into, '"');
    for (size_t i = 1; i + 1 < quoted.size; i++) {
        bool is_escaped = quoted.data[i] == '\\';

        i += is_escaped;
        if (quoted.data[i] == '"' || (is_escaped && quoted.data[i] != '\''))
            lag_append_char(into, '\\');
        lag_append_char(into, quoted.data[i]);
    }
    lag_append_char(into, '"');
}

static struct lag_text requote(struct lag_text rest, lag_buffer *into)
{
    into->count = 0;
    while (rest.size) {
        char first = rest.data[0];
        bool opens_value = into->count && lag_last(into) == '=' && lag_is_one_of(first, "'\"");
        size_t size = opens_value ? quoted_size(rest) : 0;
        struct lag_text piece = lag_text_head(rest, size ?: 1);

        rest = lag_text_skip(rest, piece.size);
        if (size && first == '\'' && !(rest.size && lag_is_alnum(rest.data[0])))
            append_in_double_quotes(into, piece);
        else
            lag_append(into, piece);
    }
    return lag_buffer_padded(into);
}

bool lag_read_logfmt_line(struct lag_text line, lag_buffer *scratch, struct lag_fields *fields)
{
    return lag_read_logfmt(lag_text_has(line, '\'') ? requote(line, scratch) : line, fields);
}
