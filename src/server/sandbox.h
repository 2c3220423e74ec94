/* One program under bubblewrap, from its start until all its processes are gone. */
#pragma once

#include <sys/types.h>

#include "base/buffer.h"
#include "base/error.h"

#define LAG_TOOL_FOLDERS "/usr/local/bin:/usr/bin:/bin"

enum {
    LAG_SIGNAL_STATUS = 128, /* plus the signal */
};

struct lag_sandbox_streams {
    int input;
    int output;
    int errors;
};

struct lag_sandbox {
    pid_t monitor; /* bubblewrap outside, which exits when the program does */
    int init;      /* a pidfd of the first process inside, whose end ends all others; or -1 */
    int news;      /* what the monitor reports */
};

/* The path of an executable file, which is given or lies in LAG_TOOL_FOLDERS; or NULL. To be freed.
 */
char *lag_find_tool(const char *name_or_path);

/*
 * `program` is an absolute path. The sandbox dies with the calling thread, which is to wait for it
 * unless this fails.
 */
struct lag_error *lag_start_sandbox(const char *program, char *const *arguments, size_t count,
                                    struct lag_sandbox_streams streams, struct lag_sandbox *ret);

void lag_kill_sandbox(const struct lag_sandbox *sandbox);

/* Gives the status as a shell would. False if the program was never started, or was killed by us.
 */
bool lag_wait_for_sandbox(struct lag_sandbox *sandbox, int *ret);
