/*
 * Interned strings: each distinct run of bytes gets the next number from 0. The bytes never move,
 * and end in a NUL. A zeroed table is empty. Any number of threads may read one that none changes.
 */
#pragma once

#include "base/text.h"
#include "base/vector.h"

struct lag_strings {
    LAG_VECTOR(struct lag_text) texts;
    struct lag_arena arena;
    struct lag_string_slot *slots;
    size_t slot_count;
};

uint32_t lag_intern(struct lag_strings *strings, struct lag_text text);

/* LAG_NONE when the text was never interned. */
uint32_t lag_strings_find(const struct lag_strings *strings, struct lag_text text);

static inline struct lag_text lag_strings_text(const struct lag_strings *strings, uint32_t id)
{
    return strings->texts.items[id];
}

static inline const char *lag_string(const struct lag_strings *strings, uint32_t id)
{
    return strings->texts.items[id].data;
}

static inline uint32_t lag_strings_count(const struct lag_strings *strings)
{
    return (uint32_t)strings->texts.count;
}

void lag_strings_deinit(struct lag_strings *strings);
