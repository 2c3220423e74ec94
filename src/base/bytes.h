/*
 * Looking at sixteen bytes at once, for the loops that touch every line. These read up to
 * LAG_STRIDE bytes past what they are asked about, so the caller's memory must be padded.
 */
#pragma once

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum {
    LAG_STRIDE = 16,
};

typedef uint8_t lag_bytes __attribute__((vector_size(LAG_STRIDE)));

/* The result of comparing lag_bytes: all ones where it holds. */
typedef int8_t lag_matches __attribute__((vector_size(LAG_STRIDE)));

static inline lag_bytes lag_load_bytes(const char *at)
{
    lag_bytes bytes;

    memcpy(&bytes, at, sizeof(bytes));
    return bytes;
}

/* A bit for each byte, the first one lowest. */
static inline unsigned lag_match_bits(lag_matches matches)
{
#ifdef __SSE2__
    return (unsigned)_mm_movemask_epi8((__m128i)matches);
#else
    unsigned bits = 0;

    for (unsigned i = 0; i < LAG_STRIDE; i++)
        bits |= (matches[i] & 1U) << i;
    return bits;
#endif
}

/* Spreads a number's bits, for choosing a slot in a table. */
static inline uint32_t lag_mix(uint64_t number)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;

    return (uint32_t)((number ^ number >> 32) * golden_ratio >> 32);
}

static inline bool lag_same_bytes(const char *a, const char *b, size_t size)
{
    for (size_t at = 0; at < size; at += LAG_STRIDE) {
        unsigned differing = lag_match_bits(lag_load_bytes(a + at) != lag_load_bytes(b + at));

        if (differing)
            return at + (size_t)__builtin_ctz(differing) >= size;
    }
    return true;
}

/* The first blank or control character. There must be one. */
static inline const char *lag_find_blank(const char *at)
{
    for (;; at += LAG_STRIDE) {
        unsigned blanks = lag_match_bits(lag_load_bytes(at) <= ' ');

        if (blanks)
            return at + __builtin_ctz(blanks);
    }
}

/* Copies whole strides, so the destination must be padded too. Returns the end of the copy. */
static inline char *lag_copy_strides(char *into, const char *from, size_t size)
{
    size_t at = 0;

    do {
        memcpy(into + at, from + at, LAG_STRIDE);
        at += LAG_STRIDE;
    } while (at < size);
    return into + size;
}
