/*
 * Cuts a JSON stream of any size into the objects that are worth parsing one at a time. Arrays,
 * line ends and wrappers around them are passed over, so that one document and JSON Lines read
 * alike.
 */
#pragma once

#include "base/buffer.h"
#include "input/json_tree.h"
#include "input/window.h"

enum lag_json_step {
    LAG_JSON_OBJECT,
    LAG_JSON_DAMAGED, /* reading goes on at the next line that starts an object */
    LAG_JSON_TOO_LARGE,
    LAG_JSON_END,
};

struct lag_json_objects {
    struct lag_window *window;
    const char *wrapper_keys; /* an object whose first key is listed here is only a wrapper */
    size_t size_limit;
    struct lag_json_parser *parser;
    size_t at;
    bool fills_lines; /* the last object ended on the line where it began, and with it */
    uint32_t line;    /* of the byte at `at` */
    lag_buffer repaired;

    /* The last object, or the place of the damage. */
    const struct lag_json_node *tree;
    uint64_t offset;
    uint32_t first_line;

    /* How far its lines have been counted. */
    const char *counted;
    uint32_t counted_line;
};

void lag_json_objects_init(struct lag_json_objects *objects, struct lag_window *window,
                           const char *wrapper_keys, size_t size_limit);
void lag_json_objects_deinit(struct lag_json_objects *objects);

enum lag_json_step lag_json_next_object(struct lag_json_objects *objects);

/* Where an object within the tree opens. Asking in the order of the text is cheap. */
uint32_t lag_json_line_of(struct lag_json_objects *objects, const struct lag_json_node *object);

static inline uint64_t lag_json_offset_of(const struct lag_json_objects *objects,
                                          const struct lag_json_node *object)
{
    return objects->offset + (uint64_t)(object->text.data - objects->tree->text.data);
}
