/* The streams of lz4-java and snappy-java, which Spark writes: their framing around plain blocks.
 */
#pragma once

#include "base/buffer.h"
#include "input/window.h"

struct lag_java_block_stream {
    struct lag_stream stream;
    struct lag_window *source;
    const char *name;
    bool is_lz4;
    size_t at;
    lag_buffer block;
    size_t handed_out;
    uint64_t offset; /* in the text */
};

bool lag_has_java_blocks(struct lag_text head);

void lag_java_block_stream_init(struct lag_java_block_stream *blocks, struct lag_window *source,
                                const char *name);
void lag_java_block_stream_deinit(struct lag_java_block_stream *blocks);
