/* Performance logs, written from what happened between their rows. */
#pragma once

#include "support/harness.h"

/* Five seconds, and the state at their end. Workers and tasks have one core. */
struct written_stretch {
    int workers;
    int idle_workers;
    int waiting;
    int running;
    int done;

    /* Seconds, for all those tasks together. */
    double execution;
    double transfer;
    double think;
};

/* The first stretch has no length, and lies so many seconds after 2024-03-25T10:00:00Z. */
const char *written_performance_log(int start, const struct written_stretch *stretches,
                                    size_t count);
