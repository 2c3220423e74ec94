/* JSON as values. The long arrays of a document are not kept, but read again whenever needed. */
#pragma once

#include "input/window.h"
#include "jx/jx.h"

/* How to get at a document again. It must last as long as the values. */
struct lag_jx_source {
    const char *name;
    size_t size_limit; /* on what must be parsed at once */

    /* Calls `read` with a window at the start of the text. */
    void (*open)(struct lag_jx *jx, const struct lag_jx_source *source,
                 void (*read)(void *context, struct lag_window *window), void *context);
};

enum lag_jx_reading {
    LAG_JX_READ_WHOLE,
    LAG_JX_READ_OTHER_TEXT, /* as a log, or JSON Lines */
    LAG_JX_READ_DAMAGED,
    LAG_JX_READ_TOO_DEEP,
};

enum lag_jx_reading lag_jx_read_document(struct lag_jx *jx, const struct lag_jx_source *source,
                                         struct lag_window *window, struct lag_jx_value *ret);

/* For an object or an array. False if the text is no JSON. */
bool lag_jx_parse_json(struct lag_jx *jx, lag_buffer *text, struct lag_jx_value *ret);
