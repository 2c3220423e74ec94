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

/* Rough times are scaled down to what the manager says that those tasks ran for. */
static void complete_between(struct lag_task_time *tasks, size_t count,
                             const struct lag_task_time *sum)
{
    double told = 0;

    for (size_t i = 0; i < count; i++)
        told += tasks[i].is_only_load ? 0 : tasks[i].execution;

    for (size_t i = 0; i < count; i++) {
        tasks[i].think = sum->think / sum->count;
        if (tasks[i].is_rough && told > sum->execution && sum->execution > 0)
            tasks[i].execution *= sum->execution / told;
        tasks[i].is_rough &= sum->execution <= 0;
    }
}

void lag_complete_tasks(struct lag_manager *manager)
{
    struct lag_manager sums = {.start = manager->start, .readings = manager->readings};
    struct lag_manager_reading last = lag_blank_reading(LAG_NO_TIME, (struct lag_place){0});
    struct lag_task_time *tasks = manager->tasks.items;
    size_t next = 0;

    lag_make_tasks_of_readings(&sums, &last);
    lag_for_each (sum, &sums.tasks) {
        size_t first = next;

        while (next < manager->tasks.count && tasks[next].end <= sum->end)
            next++;
        if (next > first)
            complete_between(&tasks[first], next - first, sum);
    }

    /* The readings may stop before the run does. */
    for (; sums.tasks.count && next < manager->tasks.count; next++)
        tasks[next].think = lag_last(&sums.tasks).think / lag_last(&sums.tasks).count;
    free(sums.tasks.items);
}
