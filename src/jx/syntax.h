/* The tree of an expression, and the tokens that it is made from. */
#pragma once

#include "jx/jx.h"

enum lag_jx_token_kind {
    LAG_JX_TOKEN_END,
    LAG_JX_TOKEN_CONSTANT,
    LAG_JX_TOKEN_NAME,
    LAG_JX_TOKEN_SIGN, /* or a keyword */
};

struct lag_jx_token {
    enum lag_jx_token_kind kind;
    struct lag_text text;
    struct lag_jx_value value; /* of a constant */
};

/* The token at the start of `rest`, which moves past it. At a failure it is the end. */
struct lag_jx_token lag_jx_next_token(struct lag_jx *jx, struct lag_text *rest);

/* From within its quotes. False for a bad \u escape. */
bool lag_jx_unescape(struct lag_text written, lag_buffer *into);

enum lag_jx_node_kind {
    LAG_JX_NODE_CONSTANT,
    LAG_JX_NODE_NAME,
    LAG_JX_NODE_ARRAY,  /* of items */
    LAG_JX_NODE_OBJECT, /* of pairs */
    LAG_JX_NODE_PAIR,
    LAG_JX_NODE_FOR, /* among items or pairs: the list, what it makes of each, and perhaps a test */
    LAG_JX_NODE_INDEX,
    LAG_JX_NODE_SLICE, /* a bound that is left out is null */
    LAG_JX_NODE_CALL,
    LAG_JX_NODE_NEGATE,
    LAG_JX_NODE_AFFIRM, /* a plus in front */
    LAG_JX_NODE_NOT,
    LAG_JX_NODE_AND,
    LAG_JX_NODE_OR,
    LAG_JX_NODE_EQUAL,
    LAG_JX_NODE_UNEQUAL,
    LAG_JX_NODE_LESS,
    LAG_JX_NODE_AT_MOST,
    LAG_JX_NODE_GREATER,
    LAG_JX_NODE_AT_LEAST,
    LAG_JX_NODE_ADD,
    LAG_JX_NODE_SUBTRACT,
    LAG_JX_NODE_MULTIPLY,
    LAG_JX_NODE_DIVIDE,
    LAG_JX_NODE_REMAINDER,
};

struct lag_jx_node {
    enum lag_jx_node_kind kind;
    unsigned height;
    size_t position;
    struct lag_text text;      /* a name, the variable of a `for`, or an operator */
    struct lag_jx_value value; /* of a constant */
    const struct lag_jx_function *function;
    const struct lag_jx_node **children;
    size_t child_count;
};

/* Never NULL. The source must live as long as the tree. */
const struct lag_jx_node *lag_jx_parse(struct lag_jx *jx, struct lag_text source);
