/* The hash of all tables, fingerprints and checksums: XXH3, inlined. */
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/text.h"

static inline uint64_t lag_hash(struct lag_text text)
{
    return XXH3_64bits(text.data ?: "", text.size);
}
