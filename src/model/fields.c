#include "model/fields.h"

/* Inside quotes, a backslash and a byte of the one stand for that byte of the other. */
static const char escapes[] = "\"\\ntr";
static const char escaped[] = "\"\\\n\t\r";

void lag_fields_clear(struct lag_fields *fields)
{
    fields->extents.count = 0;
    fields->bytes.count = 0;
}

static void begin_field(struct lag_fields *fields, struct lag_text key)
{
    lag_push(&fields->extents, (struct lag_field_extent){fields->bytes.count, key.size});
    lag_append(&fields->bytes, key);
}

static void end_field(struct lag_fields *fields)
{
    struct lag_field_extent *extent = &lag_last(&fields->extents);
    lag_buffer *bytes = &fields->bytes;

    extent->value_size = bytes->count - extent->start - extent->key_size;
    lag_buffer_padded(bytes);
    bytes->count++;
}

void lag_fields_add(struct lag_fields *fields, struct lag_text key, struct lag_text value)
{
    begin_field(fields, key);
    lag_append(&fields->bytes, value);
    end_field(fields);
}

void lag_fields_deinit(struct lag_fields *fields)
{
    lag_vector_deinit(&fields->extents);
    lag_vector_deinit(&fields->bytes);
}

struct lag_text lag_fields_find_text(const struct lag_fields *fields, struct lag_text key)
{
    for (size_t i = 0; i < fields->extents.count; i++) {
        struct lag_field field = lag_field_at(fields, i);

        if (lag_text_equal(field.key, key))
            return field.value;
    }
    return (struct lag_text){0};
}

static bool is_in_key(char c)
{
    return lag_is_alnum(c) || c == '_' || c == '.' || c == '-' || c == '@' || c == '$' ||
           (uint8_t)c >= 0x80;
}

static bool is_in_word(char c)
{
    return (uint8_t)c > ' ';
}

struct lag_text lag_logfmt_key(struct lag_text text)
{
    const char *end = lag_skip_while(text.data, lag_text_end(text), is_in_key);

    return lag_text_between(text.data, end < lag_text_end(text) && *end == '=' ? end : text.data);
}

/* `at` is past the opening quote. Returns the position past the closing one. */
static const char *unquote(const char *at, const char *end, lag_buffer *into)
{
    for (; at < end && *at != '"'; at++) {
        char c = *at;

        if (c == '\\' && at + 1 < end && lag_is_one_of(at[1], escapes))
            c = escaped[strchr(escapes, *++at) - escapes];
        lag_append_char(into, c);
    }
    return at + (at < end);
}

static const char *read_value(const char *at, const char *end, lag_buffer *into)
{
    if (at < end && *at == '"')
        return unquote(at + 1, end, into);

    const char *next = lag_skip_while(at, end, is_in_word);
    lag_append(into, lag_text_between(at, next));
    return next;
}

bool lag_read_logfmt(struct lag_text text, struct lag_fields *fields)
{
    const char *end = lag_text_end(text);
    bool is_pure = true;

    for (const char *at = text.data; at < end;) {
        struct lag_text key = lag_logfmt_key(lag_text_between(at, end));

        if (key.size) {
            begin_field(fields, key);
            at = read_value(lag_text_end(key) + 1, end, &fields->bytes);
            end_field(fields);
        } else {
            is_pure &= !is_in_word(*at);
            at = is_in_key(*at) ? lag_skip_while(at, end, is_in_key) : at + 1;
        }
    }
    return is_pure;
}

static bool is_bare(char c)
{
    return is_in_word(c) && c != '"';
}

static void append_quoted(lag_buffer *buffer, struct lag_text value)
{
    lag_append_char(buffer, '"');
    for (size_t i = 0; i < value.size; i++) {
        const char *found = value.data[i] ? strchr(escaped, value.data[i]) : NULL;

        if (found)
            lag_append_format(buffer, "\\%c", escapes[found - escaped]);
        else
            lag_append_char(buffer, value.data[i]);
    }
    lag_append_char(buffer, '"');
}

void lag_append_logfmt(lag_buffer *buffer, struct lag_field field)
{
    size_t start = buffer->count;

    lag_append(buffer, field.key.size ? field.key : lag_text_of("_"));
    for (size_t i = start; i < buffer->count; i++) {
        if (!is_in_key(buffer->items[i]))
            buffer->items[i] = '_';
    }

    lag_append_char(buffer, '=');
    if (lag_text_all(field.value, is_bare))
        lag_append(buffer, field.value);
    else
        append_quoted(buffer, field.value);
}
