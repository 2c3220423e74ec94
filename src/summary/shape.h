/*
 * A shape is a line with a marker in place of each token that holds a digit or a slash. Shape and
 * values together give the line back (decimals to 16 digits), so nothing is decided here that
 * inference may want to decide otherwise. This is the hot loop of every scan.
 */
#pragma once

#include "base/buffer.h"
#include "base/strings.h"

enum {
    /* The markers. Bytes below LAG_FIRST_LITERAL never stand for themselves in a shape. */
    LAG_MARK_INTEGER = 1,
    LAG_MARK_DECIMAL = 2, /* the value is its digits, then their scale in the lowest bits */
    LAG_MARK_TOKEN = 3,   /* the value is an interned string */
    LAG_FIRST_LITERAL = 4,

    LAG_SCALE_BITS = 4,
    LAG_MOST_HOLES = 64,
    LAG_LONGEST_SHAPED_TEXT = 2048,
    LAG_SHAPE_PADDING = 32,
    LAG_SHAPE_ROOM = LAG_LONGEST_SHAPED_TEXT + LAG_SHAPE_PADDING,
};

struct lag_values {
    unsigned count;
    uint64_t items[LAG_MOST_HOLES];
};

static inline bool lag_is_mark(char c)
{
    return (uint8_t)c < LAG_FIRST_LITERAL;
}

/* Whether the byte ends a token. */
bool lag_is_delimiter(char c);

/*
 * Writes the shape into LAG_SHAPE_ROOM bytes at `into`, and returns its end. LAG_SHAPE_PADDING
 * bytes after the text must be readable. What lies past the two limits above is left out.
 */
char *lag_shape_text(struct lag_text text, struct lag_strings *tokens, char *into,
                     struct lag_values *ret);

/*
 * Whether lag_shape_text() would give the text this shape; if so, also its values. It is several
 * times quicker, and may say no when in doubt. `literals` has the size of the text before each
 * marker, and of that after the last. The shape must be padded like the text.
 */
bool lag_match_shape(struct lag_text text, const char *shape, const uint16_t *literals,
                     unsigned holes, struct lag_strings *tokens, struct lag_values *ret);

void lag_append_value(lag_buffer *buffer, char mark, uint64_t value,
                      const struct lag_strings *tokens);

/* The reverse of shaping: the text that had this shape and these values. */
void lag_append_unshaped(lag_buffer *buffer, struct lag_text shape, const struct lag_values *values,
                         const struct lag_strings *tokens);

static inline unsigned lag_decimal_scale(uint64_t value)
{
    return value & ((1U << LAG_SCALE_BITS) - 1);
}

uint64_t lag_decimal_whole_part(uint64_t value);

/* The value of an integer or decimal hole. */
double lag_hole_number(char mark, uint64_t value);
