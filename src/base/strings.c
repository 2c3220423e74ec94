#include "base/strings.h"

#include "base/hash.h"

enum {
    FIRST_SLOT_COUNT = 64,
};

struct lag_string_slot {
    uint32_t hash;
    uint32_t id_plus_one;
};

static struct lag_string_slot *find_slot(const struct lag_strings *strings, struct lag_text text,
                                         uint32_t hash)
{
    size_t mask = strings->slot_count - 1;

    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        struct lag_string_slot *slot = &strings->slots[at];

        if (!slot->id_plus_one)
            return slot;
        if (slot->hash == hash &&
            lag_text_equal(lag_strings_text(strings, slot->id_plus_one - 1), text))
            return slot;
    }
}

static void grow(struct lag_strings *strings)
{
    size_t count = strings->slot_count ? strings->slot_count * 2 : FIRST_SLOT_COUNT;
    struct lag_string_slot *slots = lag_new_array(struct lag_string_slot, count);

    for (size_t i = 0; i < strings->slot_count; i++) {
        if (!strings->slots[i].id_plus_one)
            continue;

        size_t at = strings->slots[i].hash & (count - 1);
        while (slots[at].id_plus_one)
            at = (at + 1) & (count - 1);
        slots[at] = strings->slots[i];
    }

    free(strings->slots);
    strings->slots = slots;
    strings->slot_count = count;
}

uint32_t lag_intern(struct lag_strings *strings, struct lag_text text)
{
    if (strings->texts.count * 2 >= strings->slot_count)
        grow(strings);

    uint32_t hash = (uint32_t)lag_hash(text);
    struct lag_string_slot *slot = find_slot(strings, text, hash);

    if (!slot->id_plus_one) {
        text.data = lag_arena_copy(&strings->arena, text.data, text.size);
        lag_push(&strings->texts, text);
        *slot = (struct lag_string_slot){hash, lag_strings_count(strings)};
    }
    return slot->id_plus_one - 1;
}

uint32_t lag_strings_find(const struct lag_strings *strings, struct lag_text text)
{
    if (!strings->slot_count)
        return LAG_NONE;
    return find_slot(strings, text, (uint32_t)lag_hash(text))->id_plus_one - 1;
}

void lag_strings_deinit(struct lag_strings *strings)
{
    lag_vector_deinit(&strings->texts);
    lag_arena_deinit(&strings->arena);
    free(strings->slots);
    *strings = (struct lag_strings){0};
}
