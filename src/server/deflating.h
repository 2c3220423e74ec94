/* zlib, for answers and for what the manifest keeps. */
#pragma once

#include "base/buffer.h"

enum {
    /* So much of a sample is of use. */
    LAG_DEFLATE_WINDOW = 32 * 1024,
};

void lag_append_gzip(lag_buffer *into, struct lag_text plain);

/* What the text shares with the sample, which may be empty, costs next to nothing. */
void lag_deflate(struct lag_text plain, struct lag_text sample, lag_buffer *into);

/* False if the bytes are damaged. */
bool lag_inflate(struct lag_text packed, struct lag_text sample, lag_buffer *into);
