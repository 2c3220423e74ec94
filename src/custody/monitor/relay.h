/*
 * Keeps a copy of standard output or error and passes it on. Each relay is a process, so a slow
 * reader holds up no signal, and a child that outlives the command and the monitor can still write.
 */
#pragma once

#include "custody/monitor/signals.h"

struct lag_relay {
    int stream;
    int inlet; /* what the command gets in place of the stream; -1 if it is not relayed */
    int control;
    pid_t process;
};

#define LAG_NO_RELAY ((struct lag_relay){.inlet = -1, .control = -1})

struct lag_relay lag_start_relay(struct lag_keeper *keeper, int stream, const char *name);

/* Returns when all that the command itself wrote has been passed on. */
void lag_finish_relay(struct lag_relay *relay, struct lag_signals *signals,
                      struct lag_outcome outcome);
