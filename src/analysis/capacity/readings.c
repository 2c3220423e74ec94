/* What the differences between a manager's readings say of its tasks. */
#include <math.h>

#include "analysis/capacity/capacity.h"

static double gain(const struct lag_manager_reading *from, const struct lag_manager_reading *to,
                   enum lag_gauge first, enum lag_gauge last)
{
    return fmax(lag_sum_gauges(to, first, last) - lag_sum_gauges(from, first, last), 0);
}

/* The cores in use lag behind the tasks, since the workers report them, so this is rough. */
static double cores_of_a_task(const struct lag_manager_reading *from,
                              const struct lag_manager_reading *to)
{
    double used =
        fmax(from->values[LAG_GAUGE_CORES_USED], 0) + fmax(to->values[LAG_GAUGE_CORES_USED], 0);
    double running =
        fmax(from->values[LAG_GAUGE_RUNNING], 0) + fmax(to->values[LAG_GAUGE_RUNNING], 0);

    return running ? fmax(round(used / running), 1) : 1;
}

static struct lag_task_time sum_between(const struct lag_manager_reading *from,
                                        const struct lag_manager_reading *to)
{
    return (struct lag_task_time){
        .start = from->time,
        .end = to->time,
        .count = gain(from, to, LAG_GAUGE_DONE, LAG_GAUGE_DONE),
        .execution = gain(from, to, LAG_GAUGE_EXECUTION, LAG_GAUGE_EXECUTION),
        .transfer = gain(from, to, LAG_GAUGE_SENDING, LAG_GAUGE_RECEIVING),
        .output = gain(from, to, LAG_GAUGE_RECEIVING, LAG_GAUGE_RECEIVING),
        .think = gain(from, to, LAG_GAUGE_MESSAGES, LAG_GAUGE_APPLICATION),
        .leftover = NAN,
        .cores = cores_of_a_task(from, to),
        .category = LAG_NONE,
        .is_only_load = gain(from, to, LAG_GAUGE_FAILED, LAG_GAUGE_FAILED) >=
                        gain(from, to, LAG_GAUGE_DONE, LAG_GAUGE_DONE),
        .place = to->place,
    };
}

void lag_make_tasks_of_readings(struct lag_manager *manager, struct lag_manager_reading *last)
{
    if (last->time == LAG_NO_TIME)
        last->time = manager->start;

    lag_for_each (reading, &manager->readings) {
        struct lag_task_time sum = sum_between(last, reading);

        if (lag_manager_age(reading) < lag_manager_age(last))
            continue;
        if (sum.count)
            lag_push(&manager->tasks, sum);

        /* What a manager does while it has nothing on any worker is no cost of a task. */
        if (sum.count || reading->values[LAG_GAUGE_RUNNING] == 0)
            *last = *reading;
    }
}

void lag_share_out_think_time(struct lag_manager *manager)
{
    struct lag_manager sums = {.start = manager->start, .readings = manager->readings};
    struct lag_manager_reading last = lag_blank_reading(LAG_NO_TIME, (struct lag_place){0});
    size_t at = 0;

    lag_make_tasks_of_readings(&sums, &last);
    for (size_t i = 0; i < manager->tasks.count && sums.tasks.count; i++) {
        struct lag_task_time *task = &manager->tasks.items[i];

        while (at + 1 < sums.tasks.count && sums.tasks.items[at].end < task->end)
            at++;
        task->think = sums.tasks.items[at].think / sums.tasks.items[at].count;
    }
    free(sums.tasks.items);
}
