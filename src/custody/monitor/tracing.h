/* Running the command under strace, which writes straight into custody. */
#pragma once

#include <sys/types.h>

#include "custody/monitor/keeper.h"

struct lag_trace {
    char *strace;
    struct lag_kept_log *log; /* NULL if there is no trace */
};

/* Says why, if the command cannot be traced. To be finished either way. */
struct lag_trace lag_start_trace(struct lag_keeper *keeper);

/* In the command's process. Returns only if strace cannot be run. */
void lag_exec_traced(const struct lag_trace *trace, const char *const *command);

/* Waits for the command's last line, and corrects the outcome of one that strace could not run. */
void lag_settle_trace(const struct lag_trace *trace, pid_t command, struct lag_outcome *outcome);

void lag_finish_trace(struct lag_trace *trace, struct lag_keeper *keeper,
                      struct lag_outcome outcome);
