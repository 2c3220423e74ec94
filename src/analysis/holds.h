/* Work that ran far too long side by side, and then ended all at once, as if let go. */
#pragma once

#include "analysis/ledger.h"

struct lag_hold {
    lag_wastes held;
    struct lag_interval interval; /* from when the first was overdue to when the first ended */
    bool staggered; /* they came one by one, so only the wait made them end together */
};

typedef LAG_VECTOR(struct lag_hold) lag_holds;

/* Among the work that the ledger has not yet explained. Each hold has two spans or more. */
void lag_find_holds(const struct lag_ledger *ledger, lag_holds *ret);
void lag_holds_deinit(lag_holds *holds);

/* Work of a rare kind that began just before the hold and ended with it; or LAG_NONE. */
uint32_t lag_find_holder(const struct lag_work *work, const struct lag_hold *hold);
