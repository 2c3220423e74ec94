/*
 * Passing signals on exactly once. The command stays in the monitor's process group, so it already
 * has those that a terminal or a batch system sent to the whole group. A signal does not say how
 * it was addressed, so an idle process in the group, the witness, is asked if it got it too.
 */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

#include "custody/monitor/keeper.h"

struct lag_signals {
    sigset_t inherited_mask;
    struct sigaction inherited_for_children;
    int arrivals; /* readable when a signal has come */
    pid_t witness;
    int to_witness;
    bool is_asked_to_stop;
    bool command_is_stopped;
};

/* Blocks all signals, for as long as the process lives. */
void lag_signals_init(struct lag_signals *signals);
void lag_signals_deinit(struct lag_signals *signals);

/* In a child: back to what the monitor inherited. */
void lag_restore_signals(const struct lag_signals *signals);

/* After the command's process is made, or a signal in between would reach nobody. */
void lag_start_witness(struct lag_signals *signals);

/* Passes on what has come, and returns whether the command has ended. */
bool lag_tend_command(struct lag_signals *signals, pid_t command, struct lag_outcome *ret);

/* Once the command is gone: waits for input or its end, unless a signal asks the monitor to quit.
 */
bool lag_await_input(struct lag_signals *signals, int descriptor);

/* Dies of the command's signal, or returns its exit status. */
int lag_pass_on_outcome(struct lag_outcome outcome);
