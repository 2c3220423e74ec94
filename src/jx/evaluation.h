/* What the evaluator and the functions share. */
#pragma once

#include "jx/syntax.h"

/* Names come from the members of an object, or else from further out. */
struct lag_jx_scope {
    const struct lag_jx_scope *outer;
    struct lag_jx_value names;
};

/* A function evaluates its own arguments, since many do so once for each item, or not at all. */
struct lag_jx_call {
    struct lag_jx *jx;
    const struct lag_jx_node *node;
    const struct lag_jx_scope *scope;
};

struct lag_jx_function {
    const char *name;
    const char *parameters;
    unsigned least;
    unsigned most;

    /* It has one of the two: a list that it makes is passed on item by item. */
    struct lag_jx_value (*give)(const struct lag_jx_call *call);
    void (*each)(const struct lag_jx_call *call, struct lag_jx_sink sink);
};

/* Finds the function, and checks the number and order of its arguments. */
void lag_jx_resolve_call(struct lag_jx *jx, struct lag_jx_node *call);

/* A string constant, read again with the backslashes that a pattern needs. Else the same node. */
const struct lag_jx_node *lag_jx_as_pattern(struct lag_jx *jx, const struct lag_jx_node *node);

struct lag_jx_value lag_jx_evaluate(struct lag_jx *jx, const struct lag_jx_node *node,
                                    const struct lag_jx_scope *scope);

/* Goes through the list that the node gives, without making it if that can be helped. */
void lag_jx_iterate(struct lag_jx *jx, const struct lag_jx_node *node,
                    const struct lag_jx_scope *scope, struct lag_jx_sink sink);

/* Whether it does so. */
bool lag_jx_is_streamed(const struct lag_jx_node *node);

/* The same as an array. */
struct lag_jx_value lag_jx_gather(struct lag_jx *jx, const struct lag_jx_node *node,
                                  const struct lag_jx_scope *scope);

/* The same as a stream, which is worked out when it is gone through. */
struct lag_jx_value lag_jx_defer(struct lag_jx *jx, const struct lag_jx_node *node,
                                 struct lag_jx_value variables);

/* A stream as an array; anything else as it is. */
struct lag_jx_value lag_jx_settle(struct lag_jx *jx, struct lag_jx_value value);

/* Retains the item, and counts it against the limit on memory until the list is released. */
bool lag_jx_keep(struct lag_jx *jx, void *values, struct lag_jx_value item);

/* Frees a list of kept items, and returns them as an array. */
struct lag_jx_value lag_jx_release(struct lag_jx *jx, lag_jx_values *values);

/* Fails unless the node gives a boolean. */
bool lag_jx_test(struct lag_jx *jx, const struct lag_jx_node *node,
                 const struct lag_jx_scope *scope);

/* NULL, with a failure, if it is not defined. */
const struct lag_jx_value *lag_jx_look_up(struct lag_jx *jx, const struct lag_jx_scope *scope,
                                          struct lag_text name);

/* Gives the failure a position, unless it has one. */
void lag_jx_locate(struct lag_jx *jx, size_t position);
void lag_jx_forget_failure(struct lag_jx *jx);
void lag_jx_forget_patterns(struct lag_jx *jx);

/* Fails if the memory has no room for so much more. */
bool lag_jx_has_room(struct lag_jx *jx, size_t size);

struct lag_jx_value lag_jx_operate(struct lag_jx *jx, const struct lag_jx_node *node,
                                   struct lag_jx_value left, struct lag_jx_value right);

/* For two numbers. */
struct lag_jx_value lag_jx_calculate(struct lag_jx *jx, enum lag_jx_node_kind kind,
                                     struct lag_jx_value left, struct lag_jx_value right);

/* A total order, by type and then content, in which 2 and 2.0 are equal. */
int lag_jx_compare(struct lag_jx *jx, struct lag_jx_value left, struct lag_jx_value right);

/* Equal for equal values. */
uint64_t lag_jx_hash(struct lag_jx *jx, struct lag_jx_value value);

static inline struct lag_jx_value lag_jx_argument(const struct lag_jx_call *call, size_t index)
{
    return lag_jx_evaluate(call->jx, call->node->children[index], call->scope);
}

/* These fail for another type, and then give an empty one. */
struct lag_jx_value lag_jx_typed_argument(const struct lag_jx_call *call, size_t index,
                                          enum lag_jx_type type);
struct lag_jx_value lag_jx_number_argument(const struct lag_jx_call *call, size_t index);

static inline struct lag_text lag_jx_text_argument(const struct lag_jx_call *call, size_t index)
{
    return lag_jx_text(lag_jx_typed_argument(call, index, LAG_JX_STRING));
}

/* The value of an argument, with the item's members as names. The item must be an object. */
struct lag_jx_value lag_jx_within(const struct lag_jx_call *call, size_t index,
                                  struct lag_jx_value item);
