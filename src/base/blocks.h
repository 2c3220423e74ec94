/*
 * Blocks whose sizes are powers of two, for millions that come and go. Small ones are cut from
 * slabs and used again, and large slabs lie on huge pages, which makes random access cheaper.
 */
#pragma once

#include "base/vector.h"

enum {
    LAG_SMALLEST_BLOCK = 512,
    LAG_BLOCK_CLASSES = 4,
};

/* A zeroed supply is ready. It is for one thread at a time. */
struct lag_blocks {
    LAG_VECTOR(char *) unused[LAG_BLOCK_CLASSES];
    LAG_VECTOR(char *) slabs;
    char *next;
    size_t left;
};

/* The least size of a block that holds so many bytes. */
size_t lag_block_size_for(size_t bytes);

char *lag_take_block(struct lag_blocks *blocks, size_t size) __attribute__((returns_nonnull));
void lag_return_block(struct lag_blocks *blocks, char *block, size_t size);

/* All blocks must have been returned. */
void lag_blocks_deinit(struct lag_blocks *blocks);
