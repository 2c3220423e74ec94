/* What a span's caller sees of it: a call goes out, and perhaps an answer comes back. */
#pragma once

#include "model/run.h"

struct lag_call {
    uint32_t caller; /* LAG_NONE for whoever hands out the work */
    uint32_t span;
    lag_time sent;
    lag_time start;
    lag_time end;
    lag_time answered; /* LAG_NO_TIME if the caller did not wait */
};

struct lag_call_event {
    lag_time time;
    uint32_t caller;
    uint32_t call;
    bool is_answer;
};

struct lag_calls {
    LAG_VECTOR(struct lag_call) list;
    LAG_VECTOR(struct lag_call_event)
    events; /* the innermost caller first; then by time, answers first */
};

/* Each span is cut to its caller's start, and left out if nothing remains. */
void lag_find_traced_calls(const struct lag_run *run, struct lag_calls *ret);

void lag_order_call_events(struct lag_calls *calls);
void lag_calls_deinit(struct lag_calls *calls);
