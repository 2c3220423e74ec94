/*
 * The monitor: runs a command and keeps its logs. Unlike the rest of the library, it takes over the
 * process: it blocks signals, sets variables, forks, and writes to standard error.
 */
#pragma once

#include "custody/monitor/options.h"

/* `command` ends in NULL. Returns its exit status, or dies of the signal that killed it. */
int lag_capture(const struct lag_capture_options *options, const char *const *command);
