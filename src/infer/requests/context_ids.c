/* The id that a diagnostic context adds to a record, in its header or among its fields. */
#include "infer/requests/stitching.h"

enum {
    SHORTEST_BARE_ID = 16,
};

enum worth {
    WORTHLESS,
    BARE_ID,
    ANY_ID,
    ID_OF_A_REQUEST,
};

static bool has_word(struct lag_text name, const char *word)
{
    size_t size = strlen(word);

    for (size_t at = 0; at + size <= name.size; at++) {
        if (lag_text_equal_nocase((struct lag_text){name.data + at, size}, lag_text_of(word)))
            return true;
    }
    return false;
}

/* A span's id changes on the way, so it would cut a request into pieces. */
static enum worth worth_of_name(struct lag_text name)
{
    struct lag_text ending = lag_text_skip(name, name.size - LAG_MIN(name.size, strlen("id")));

    if (!has_word(ending, "id") || has_word(name, "span") || has_word(name, "parent"))
        return WORTHLESS;
    return has_word(name, "req") || has_word(name, "corr") || has_word(name, "trace")
               ? ID_OF_A_REQUEST
               : ANY_ID;
}

static bool is_in_bare_id(char c)
{
    return lag_is_hex(c) || c == '-';
}

static bool is_in_item(char c)
{
    return !lag_is_blank(c) && !lag_is_one_of(c, ",;[]{}\"");
}

static void keep_best(struct lag_text items, struct lag_context_id *best, enum worth *most)
{
    while (items.size) {
        const char *end = lag_skip_while(items.data, lag_text_end(items), is_in_item);
        struct lag_text item = lag_text_between(items.data, end);
        struct lag_context_id id = {.value = item};
        enum worth worth = WORTHLESS;

        items = lag_text_skip(items, item.size ?: 1);
        if (lag_text_has(item, '=')) {
            id.name = lag_text_split(&id.value, '=');
            worth = worth_of_name(id.name);
        } else if (item.size >= SHORTEST_BARE_ID && lag_text_all(item, is_in_bare_id)) {
            worth = BARE_ID;
        }
        if (worth > *most) {
            *best = id;
            *most = worth;
        }
    }
}

struct lag_context_id lag_context_id_of(struct lag_stitching *stitching,
                                        const struct lag_placed_record *record)
{
    struct lag_context_id best = {lag_text_of(""), lag_context_of(stitching, record)};
    enum worth most = WORTHLESS;

    keep_best(lag_context_of(stitching, record), &best, &most);
    keep_best(lag_fields_of(stitching, record), &best, &most);
    return best;
}
