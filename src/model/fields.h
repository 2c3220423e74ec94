/* Named values, as JSON, logfmt and the groups of a pattern give them, and their logfmt form. */
#pragma once

#include "base/buffer.h"

struct lag_field {
    struct lag_text key;
    struct lag_text value; /* it ends in a NUL, and is padded */
};

struct lag_field_extent {
    size_t start;
    size_t key_size;
    size_t value_size;
};

/* It owns its texts, and is meant to be cleared and filled again. A zeroed list is empty. */
struct lag_fields {
    LAG_VECTOR(struct lag_field_extent) extents;
    lag_buffer bytes;
};

void lag_fields_clear(struct lag_fields *fields);
void lag_fields_add(struct lag_fields *fields, struct lag_text key, struct lag_text value);
void lag_fields_deinit(struct lag_fields *fields);

/* Borrowed until the list changes. */
static inline struct lag_field lag_field_at(const struct lag_fields *fields, size_t index)
{
    struct lag_field_extent extent = fields->extents.items[index];
    const char *key = fields->bytes.items + extent.start;

    return (struct lag_field){{key, extent.key_size}, {key + extent.key_size, extent.value_size}};
}

/* The first value under that key. Its data is NULL when there is none. */
struct lag_text lag_fields_find_text(const struct lag_fields *fields, struct lag_text key);

static inline struct lag_text lag_fields_find(const struct lag_fields *fields, const char *key)
{
    return lag_fields_find_text(fields, lag_text_of(key));
}

/* The key of the `key=value` that starts the text; else empty. */
struct lag_text lag_logfmt_key(struct lag_text text);

/* Adds every `key=value` of the text. Returns whether it holds nothing else. */
bool lag_read_logfmt(struct lag_text text, struct lag_fields *fields);

void lag_append_logfmt(lag_buffer *buffer, struct lag_field field);
