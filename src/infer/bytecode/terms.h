/* Reading symbols across calls: a term is a symbol with the arguments of its method, if known. */
#pragma once

#include "infer/bytecode/study.h"

enum {
    LAG_MOST_CALL_FRAMES = 256,
};

struct lag_term {
    uint32_t symbol;
    const struct lag_call_frame *frame; /* NULL in the method where reading began */
};

struct lag_call_frame {
    uint32_t method;
    struct lag_term call; /* or with `is_receiver`, only the object that it is called on */
    bool is_receiver;
    unsigned depth;
};

/* What was passed on the way to a value. */
struct lag_sight {
    struct lag_term term;
    uint32_t name; /* or LAG_NONE */
    uint32_t type; /* likewise */
    bool is_hex;
};

struct lag_term_reader {
    struct lag_code_study *study;
    struct lag_call_frame frames[LAG_MOST_CALL_FRAMES];
    size_t frame_count;
};

static inline struct lag_symbol lag_symbol_of(const struct lag_term_reader *reader,
                                              struct lag_term term)
{
    return lag_symbol(&reader->study->symbols, term.symbol);
}

static inline struct lag_term lag_term_operand(const struct lag_term_reader *reader,
                                               struct lag_term call, unsigned position)
{
    return (struct lag_term){lag_operand(&reader->study->symbols, call.symbol, position),
                             call.frame};
}

/* None unless the term is a call. */
struct lag_convention lag_convention_of(const struct lag_term_reader *reader, struct lag_term term);

/* NULL when there are too many. */
const struct lag_call_frame *lag_push_frame(struct lag_term_reader *reader,
                                            struct lag_call_frame frame);

/* The result of the frame's method. Absent if that lies too deep, or calls itself. */
struct lag_term lag_enter(struct lag_term_reader *reader, struct lag_call_frame frame);

/* The one method that a call or lambda runs; else LAG_NONE. */
uint32_t lag_only_target(const struct lag_term_reader *reader, struct lag_term call);

/* Passes names, casts, boxes, getters, lambdas, and parameters whose arguments are known. */
struct lag_sight lag_see_through(struct lag_term_reader *reader, struct lag_term term,
                                 uint32_t type);

/* Absent if the array is known and has no such element, and unknown if it is not known. */
struct lag_term lag_element_of(struct lag_term_reader *reader, struct lag_term array,
                               unsigned position);

/* The parameter that the value is, or is a part of, in the outermost method; else LAG_NONE. */
uint32_t lag_root_of(struct lag_term_reader *reader, struct lag_term term);

/* The program's variable for a value that is printed as it is. */
uint32_t lag_variable_for(struct lag_term_reader *reader, struct lag_sight sight);
