/* The thread pool: independent jobs, handed out in order to whichever thread is free. */
#pragma once

#include <stddef.h>

typedef void lag_job(void *context, size_t index);

/* Runs `job` for each index below `count` and waits. The caller is one of the threads. */
void lag_parallel_for(size_t count, unsigned threads, lag_job *job, void *context);

/* The number of cores that this process may use. */
unsigned lag_core_count(void);
