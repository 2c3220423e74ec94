/* Keeps whatever file is at one path, through deletion, rotation and truncation. */
#pragma once

#include "custody/monitor/links.h"

/* One of the files that have been at the path, and its log. */
struct lag_generation {
    struct lag_kept_log *log;
    int original; /* -1 until there is a file, and once it is no longer followed */
    struct stat status;
    bool is_linked;
    bool is_stale; /* it holds only what was there before the command */
};

struct lag_follower {
    struct lag_keeper *keeper;
    char *origin;
    struct timespec start;
    LAG_VECTOR(struct lag_generation) generations;
    struct lag_detour detour;
    int watched_folder;
    int watched_detour;
    bool has_changed; /* so rotated files may lie beside it */
};

/*
 * Takes over `origin`, which is absolute. To be finished, whether or not it could be kept. From now
 * on SIGIO, which must be blocked, says that a file has appeared.
 */
void lag_start_following(struct lag_follower *follower, struct lag_keeper *keeper, char *origin);

/* Does a bounded share of the work, and returns whether more is waiting. */
bool lag_follow(struct lag_follower *follower);

void lag_finish_following(struct lag_follower *follower, struct lag_outcome outcome);
