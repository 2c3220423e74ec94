/*
 * What a monitor tells the server of one log. It is written whole before the command starts, and
 * once more when the log is complete. After that the monitor leaves it alone.
 */
#pragma once

#include "base/clock.h"
#include "custody/folder.h"

/* The strings are owned, and NULL where nothing is known. None of them is ever opened or run. */
struct lag_deposit {
    struct lag_uuid id;
    char *run;
    char *name;   /* with a folder for all logs of one command, as "render-1f0c9a2e/task.log" */
    char *origin; /* the path at which the command wrote it */
    char *host;
    char *command;
    char *parent;            /* the URL of the log of whatever started the command */
    struct lag_uuid sibling; /* the command's first log, unless this is it */
    lag_time start;
    lag_time end; /* LAG_NO_TIME while the log may grow */
    int exit;     /* -1 unless the command exited */
    int signal;   /* that ended it, or 0 */
};

struct lag_error *lag_write_deposit(const char *folder, const struct lag_deposit *deposit);

/*
 * Likewise, and locks it to show that the monitor lives, until `*ret` is closed. Only a deposit
 * that was written this way can ever be found abandoned.
 */
struct lag_error *lag_hold_deposit(const char *folder, const struct lag_deposit *deposit, int *ret);

/* To be freed. */
char *lag_deposit_path(const char *folder, const struct lag_uuid *id);

/* The result is to be deinitialised, also after an error. Links and special files are refused. */
struct lag_error *lag_read_deposit(const char *folder, const struct lag_uuid *id,
                                   struct lag_deposit *ret);

/* Whether the monitor of a log without an end is known to be gone, as after SIGKILL. */
bool lag_is_abandoned(const char *folder, const struct lag_deposit *deposit);

void lag_deposit_deinit(struct lag_deposit *deposit);
