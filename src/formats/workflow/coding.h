/*
 * The parts of a checkpoint, each written and read by one function. Reading checks all that the
 * readers, gathering and stating take for granted. A change needs a new LAG_CHECKPOINT_VERSION.
 */
#pragma once

#include "formats/workflow/workflow.h"
#include "input/codec.h"

struct lag_workflow_coder {
    struct lag_codec codec;
    struct lag_strings *words; /* in order of first use; when reading, the log's own */
    uint32_t words_used;
    struct lag_place end; /* of what was read of the log, and with its source */

    /* Each place and instant is a step from the one before. */
    struct lag_place place;
    lag_time instant;
};

/* It may be NULL. What is read is kept, as by lag_keep_word(). */
void lag_code_word(struct lag_workflow_coder *coder, const char **word);

/* From kept words to indexes below `limit`. */
void lag_code_word_map(struct lag_workflow_coder *coder, struct lag_map *map, size_t limit);

void lag_code_buffer(struct lag_workflow_coder *coder, lag_buffer *buffer);
void lag_code_place(struct lag_workflow_coder *coder, struct lag_place *place);
void lag_code_instant(struct lag_workflow_coder *coder, lag_time *instant);

/* Any number, but LAG_NONE is the shortest. */
void lag_code_optional_index(struct lag_workflow_coder *coder, uint32_t *index);

/* The vector grows only as items are read, so a false count costs no memory. */
#define lag_code_items(coder, vector, code_item)                                         \
    do {                                                                                 \
        size_t count_ = lag_code_number(&(coder)->codec, (vector)->count, LAG_NONE - 1); \
        for (size_t i_ = 0; i_ < count_ && !(coder)->codec.cursor.failed; i_++) {        \
            if (i_ == (vector)->count)                                                   \
                lag_push(vector, (__typeof__(*(vector)->items)){0});                     \
            code_item((coder), &(vector)->items[i_]);                                    \
        }                                                                                \
    } while (0)

/* Its sessions as they are before it is concluded. To be read into, it must have none. */
void lag_code_workflow_log(struct lag_workflow_coder *coder, struct lag_workflow_log *log);
