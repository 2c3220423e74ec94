/* The blocks of a method, ordered so that only a loop leads back to an earlier one. */
#pragma once

#include "base/groups.h"
#include "model/classes.h"

struct lag_flow_block {
    uint32_t first; /* instruction */
    uint32_t end;
    uint32_t loop; /* the innermost, or LAG_NONE */
    bool starts_loop;
    bool catches;
};

struct lag_flow {
    LAG_VECTOR(struct lag_flow_block) blocks; /* only those that can be reached */
    struct lag_groups before;                 /* by block, in order */
    lag_indexes outer;                        /* by loop: the one around it, or LAG_NONE */
};

/* The method must have code. */
void lag_flow_init(struct lag_flow *flow, const struct lag_classes *classes, uint32_t method);
void lag_flow_deinit(struct lag_flow *flow);

bool lag_is_in_loop(const struct lag_flow *flow, uint32_t block, uint32_t loop);
