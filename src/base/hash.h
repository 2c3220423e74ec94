/* The hash of all tables, fingerprints and checksums: XXH3, inlined. */
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/text.h"

static inline uint64_t lag_hash(struct lag_text text)
{
    return XXH3_64bits(text.data ?: "", text.size);
}

/* Two triples that share one are taken to be the same, which is too unlikely to matter. */
static inline uint64_t lag_hash_triple(uint32_t first, uint32_t second, uint32_t third)
{
    const uint32_t parts[] = {first, second, third};

    return XXH3_64bits(parts, sizeof(parts));
}
