/*
 * Custody without a monitor: files in watched folders, and those that processes hold open, are
 * copied as they grow. A file is known by its inode, so renaming changes nothing, and one that is
 * truncated starts a new log.
 */
#pragma once

#include <sys/stat.h>

#include "server/store/keeper.h"

/* A file that grew of late is held open, so that its last lines outlive its name. */
struct lag_held_original {
    int descriptor;
    lag_time last_growth;
    char *path;
    char *run;
    char *name;
};

void lag_held_original_deinit(struct lag_held_original *held);

struct lag_watcher {
    struct lag_store *store;
    const struct lag_watch_rules *rules;
    int events; /* readable when a watched folder has a new entry; or -1 */
    char *own_folder;
    LAG_VECTOR(char *) folders; /* absolute, as is the server's own */
    LAG_VECTOR(struct lag_held_original) held;
    struct lag_map seen; /* by log, in this round */
};

/* It is to be deinitialised in any case. */
struct lag_error *lag_watcher_init(struct lag_watcher *watcher, struct lag_store *store, const struct lag_watch_rules *rules);
void lag_watcher_deinit(struct lag_watcher *watcher);

void lag_copy_watched_files(struct lag_watcher *watcher);

/* For the parts of the watcher. A regular file that may be a log. */
struct lag_sighting {
    const char *path;   /* absolute */
    const char *handle; /* by which to open it, if that is a link of the kernel's; else NULL */
    const char *run;
    const char *name;
    struct stat status;
};

bool lag_is_watched_path(const struct lag_watcher *watcher, const char *path);
void lag_follow_file(struct lag_watcher *watcher, const struct lag_sighting *sighting);
void lag_drain_held_files(struct lag_watcher *watcher);
void lag_discover_logs(struct lag_watcher *watcher);
