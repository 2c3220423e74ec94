/* Chrome's trace events, between their reading and their joining. */
#pragma once

#include "base/buffer.h"
#include "base/map.h"
#include "formats/activities/activities.h"

struct lag_slice {
    lag_time start;
    lag_time end; /* LAG_NO_TIME while it is open */
    uint32_t thread;
    uint32_t category;
    uint32_t name;
    uint32_t line;
    char phase;
    lag_time busy_until; /* the latest end among its thread's slices up to it */
};

/* One end or step of an arrow. */
struct lag_flow_point {
    lag_time time;
    uint32_t flow;
    uint32_t thread;
    uint32_t line;
    char phase;
    bool binds_to_next;
};

struct lag_trace_events {
    struct lag_trace_reading *reading;
    struct lag_strings words;
    struct lag_strings threads; /* a process, a NUL, and a thread */
    struct lag_strings flows;
    struct lag_map title_of; /* a word, by thread. A process counts as a thread without an id */
    LAG_VECTOR(struct lag_slice) slices;
    LAG_VECTOR(struct lag_flow_point) points;
    lag_buffer key;
};

/* "python (GPU 0)/stream 7". To be freed. */
char *lag_thread_title(const struct lag_trace_events *events, uint32_t thread);

/* Reports the slices as activities, and the flows as messages. */
void lag_join_trace_events(struct lag_trace_events *events);
