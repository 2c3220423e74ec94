#include "formats/json_object.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

enum {
    LONGEST_FLOAT = 32,
};

/* Past these, plain decimals would lose digits or run on for ever. */
#define LEAST_PLAIN_FLOAT 1e-9
#define GREATEST_PLAIN_FLOAT 1e18

/* "1.5e-05", but not the hexadecimal "15e05". */
static bool read_float(struct lag_text value, double *ret)
{
    char text[LONGEST_FLOAT] = {0};
    char *end;

    if (!value.size || value.size >= sizeof(text) || !lag_is_digit(value.data[0]))
        return false;

    memcpy(text, value.data, value.size);
    if (text[strspn(text, "0123456789.eE+-")] || !strpbrk(text, "eE") || !strpbrk(text, ".+-"))
        return false;
    *ret = strtod(text, &end);
    return !*end && *ret >= LEAST_PLAIN_FLOAT && *ret < GREATEST_PLAIN_FLOAT;
}

/* Stamps and measurements are read as plain decimals. */
static void add_field(void *context, struct lag_text key, struct lag_text value)
{
    char plain[LONGEST_FLOAT];
    double number;

    if (read_float(value, &number)) {
        int decimals = LAG_MAX(DBL_DIG - (int)log10(LAG_MAX(number, 1.0)), 1);

        value = (struct lag_text){plain,
                                  (size_t)snprintf(plain, sizeof(plain), "%.*f", decimals, number)};
        while (lag_text_ends_with(value, "0") && !lag_text_ends_with(value, ".0"))
            value.size--;
    }
    lag_fields_add(context, key, value);
}

static bool flatten(struct lag_json_reader *reader, struct lag_text text, struct lag_fields *fields)
{
    lag_fields_clear(fields);
    return lag_json_flatten(reader->parser, text, add_field, fields);
}

/* Returns whether the text ends inside a string. */
static bool mend_characters(struct lag_text text, lag_buffer *into)
{
    bool in_string = false;
    bool escaped = false;

    while (text.size) {
        size_t length = lag_utf8_length(text);
        uint8_t first = (uint8_t)text.data[0];

        if (!length)
            lag_append_latin1(into, first);
        else if (in_string && first < ' ')
            lag_append_format(into, "\\u%04x", first);
        else
            lag_append(into, lag_text_head(text, length));

        in_string ^= first == '"' && !escaped;
        escaped = in_string && first == '\\' && !escaped;
        text = lag_text_skip(text, length ?: 1);
    }
    into->count -= escaped;
    return in_string;
}

static bool flatten_mended(struct lag_json_reader *reader, struct lag_text text,
                           struct lag_fields *fields)
{
    lag_buffer *mended = &reader->mended;

    mended->count = 0;

    bool ends_in_string = mend_characters(text, mended);
    bool is_cut = ends_in_string || !lag_text_ends_with(text, "}");

    if (is_cut)
        lag_append_string(mended, ends_in_string ? "\"}" : "}");
    return flatten(reader, lag_buffer_padded(mended), fields) && !is_cut;
}

bool lag_read_json_object(struct lag_json_reader *reader, struct lag_text text,
                          struct lag_fields *fields)
{
    text = lag_text_trim(text);
    text.size -= lag_text_ends_with(text, "},");
    if (!reader->parser)
        reader->parser = lag_json_parser_create();
    return flatten(reader, text, fields) || flatten_mended(reader, text, fields);
}

void lag_json_reader_deinit(struct lag_json_reader *reader)
{
    if (reader->parser)
        lag_json_parser_destroy(reader->parser);
    free(reader->mended.items);
}
