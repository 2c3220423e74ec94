/* Opens, announces and closes the logs of one command in a custody folder. */
#pragma once

#include "custody/deposit.h"
#include "custody/monitor/options.h"

struct lag_outcome {
    int exit;
    int signal;
};

#define LAG_NO_OUTCOME ((struct lag_outcome){-1, 0})

struct lag_kept_log {
    struct lag_deposit deposit; /* owns its name and origin, and borrows the rest */
    char *path;
    int descriptor; /* for reading and writing */
    int lock;       /* -1 once it is closed */
};

struct lag_keeper {
    const struct lag_capture_options *options;
    char *folder; /* absolute; NULL without a home */
    char *address;
    char *program;
    struct lag_deposit common; /* what all deposits share */
    LAG_VECTOR(struct lag_kept_log *) logs;
    int announcements;
    bool is_prepared;
    bool has_failed; /* after which no log is opened, and no more is said */
};

void lag_keeper_init(struct lag_keeper *keeper, const struct lag_capture_options *options,
                     const char *const *command);
void lag_keeper_deinit(struct lag_keeper *keeper);

/* An empty log with its deposit, which the keeper owns. NULL if custody refuses, as it has said. */
struct lag_kept_log *lag_open_log(struct lag_keeper *keeper, const char *name, const char *origin);

void lag_announce(struct lag_keeper *keeper, const struct lag_kept_log *log);

/* Writes the last deposit. */
void lag_close_log(struct lag_keeper *keeper, struct lag_kept_log *log, struct lag_outcome outcome);

/* Lets go of a log that another process will close. */
void lag_release_log(struct lag_kept_log *log);

/* Tells of the first failure of custody only, since the rest follow from it. Destroys the error. */
void lag_keeper_fail(struct lag_keeper *keeper, struct lag_error *error, const char *consequence);

/* Sets the variables by which the command's own monitors find the folder, run and parent. */
void lag_export_custody(const struct lag_keeper *keeper);

/* To be freed. */
char *lag_absolute_path(const char *path);
