/* Adds sessions to their totals. */
#pragma once

#include "model/session_totals.h"

/* Working space. Zeroed but for its rule, it is ready. */
struct lag_session_counter {
    bool is_transitive; /* a transaction calls all below it */
    lag_buffer text;
    lag_indexes queue;
};

void lag_count_session(struct lag_session_counter *counter, const struct lag_session *session,
                       struct lag_session_totals *totals);
void lag_session_counter_deinit(struct lag_session_counter *counter);
