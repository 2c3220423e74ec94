#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "base/vector.h"

struct pool {
    atomic_size_t next;
    size_t count;
    lag_job *job;
    void *context;
};

static void *work(void *argument)
{
    struct pool *pool = argument;

    for (size_t index = pool->next++; index < pool->count; index = pool->next++)
        pool->job(pool->context, index);
    return NULL;
}

void lag_parallel_for(size_t count, unsigned threads, lag_job *job, void *context)
{
    struct pool pool = {.count = count, .job = job, .context = context};
    LAG_AUTO_VECTOR LAG_VECTOR(pthread_t) helpers = {0};

    /* If a thread cannot be started, the others do its share. */
    for (size_t i = 1; i < threads && i < count; i++) {
        pthread_t helper;

        if (pthread_create(&helper, NULL, work, &pool) == 0)
            lag_push(&helpers, helper);
    }

    work(&pool);
    lag_for_each (helper, &helpers)
        pthread_join(*helper, NULL);
}

unsigned lag_core_count(void)
{
    cpu_set_t allowed;

    if (sched_getaffinity(0, sizeof(allowed), &allowed) != 0)
        return 1;
    return (unsigned)CPU_COUNT(&allowed);
}
