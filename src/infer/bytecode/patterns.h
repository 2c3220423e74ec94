/* Writing what a symbol prints as a pattern. */
#pragma once

#include "infer/bytecode/terms.h"

/* The arguments for the placeholders of a format, and how far they have been used. */
struct lag_filling {
    enum lag_placeholders placeholders;
    struct lag_term call;
    unsigned first; /* among the call's operands */
    unsigned next;
    const struct lag_term *chained; /* given before the call, and so first; or NULL */
    unsigned chained_count;
};

struct lag_pattern_writer {
    struct lag_term_reader reader;
    uint32_t owner; /* the class of the site, near which its bundle lies */
    uint32_t first; /* element */
    unsigned steps;
    unsigned depth;
    unsigned margins; /* how many calls of stripMargin are around */
    size_t text_size;
    bool has_open_text; /* a hole is a parameter that may hold text */
};

void lag_begin_pattern(struct lag_pattern_writer *writer, struct lag_code_study *study,
                       uint32_t owner);

/* The filling may be NULL, for a text without placeholders. */
void lag_write_term(struct lag_pattern_writer *writer, struct lag_term term, uint32_t type,
                    struct lag_filling *filling);

/* Writes the operand at `subject`, filled from those after it if there are any. */
void lag_write_formatted(struct lag_pattern_writer *writer, struct lag_filling filling,
                         unsigned subject);

void lag_write_constant(struct lag_pattern_writer *writer, struct lag_text text);

/* For a value whose text is changed on the way, so that it cannot be expanded. */
void lag_write_hole(struct lag_pattern_writer *writer, struct lag_sight sight);

void lag_fill_placeholders(struct lag_pattern_writer *writer, struct lag_text format,
                           struct lag_filling *filling);

/* For Scala's string contexts. */
void lag_write_interpolation(struct lag_pattern_writer *writer, struct lag_term call);

void lag_end_pattern(struct lag_pattern_writer *writer);

/* Takes all of it back. */
void lag_drop_pattern(struct lag_pattern_writer *writer);
