/* Finding and starting programs, never through a shell. */
#pragma once

#include <stddef.h>
#include <sys/types.h>

enum {
    LAG_EXIT_CANNOT_RUN = 126,
    LAG_EXIT_NOT_FOUND = 127,
};

/* Searches PATH unless the name has a slash. Returns 0 or an errno; `*ret` is to be freed. */
int lag_find_program(const char *name, char **ret);

/* Says why, and returns the exit status that a shell would give. */
int lag_cannot_run(const char *name, int number);

/* For a helper process, so that it keeps no lock and holds no pipe open. */
void lag_close_all_but(const int *kept, size_t count);

/* Returns the status as waitpid() gives it, or -1. */
int lag_wait_for(pid_t process);
