/* The capacity through time: the moving average, and the state at the end of each stretch. */
#include <math.h>

#include "analysis/capacity/formulas.h"

struct lag_capacity_tracker lag_new_tracker(void)
{
    struct lag_manager_reading blank = lag_blank_reading(LAG_NO_TIME, (struct lag_place){0});

    return (struct lag_capacity_tracker){
        .status = blank, .spent = blank, .load = blank, .worker_cores = NAN};
}

lag_time lag_next_news(const struct lag_capacity_tracker *tracker,
                       const struct lag_manager *manager)
{
    lag_time next = LAG_END_OF_TIME;

    if (tracker->next_task < manager->tasks.count)
        next = manager->tasks.items[tracker->next_task].end;
    if (tracker->next_reading < manager->readings.count)
        next = LAG_MIN(next, manager->readings.items[tracker->next_reading].time);
    return next;
}

static void note_workers(struct lag_capacity_tracker *tracker,
                         const struct lag_manager_reading *reading)
{
    if (reading->values[LAG_GAUGE_WORKERS] > 0 && reading->values[LAG_GAUGE_CORES] > 0)
        tracker->worker_cores =
            round(reading->values[LAG_GAUGE_CORES] / reading->values[LAG_GAUGE_WORKERS]);
}

static void take_readings(struct lag_capacity_tracker *tracker, const struct lag_manager *manager,
                          lag_time end)
{
    const struct lag_manager_reading before = tracker->status;

    for (; tracker->next_reading < manager->readings.count; tracker->next_reading++) {
        const struct lag_manager_reading *reading = &manager->readings.items[tracker->next_reading];

        if (reading->time > end)
            break;
        if (lag_manager_age(reading) >= lag_manager_age(&tracker->status))
            tracker->status = *reading;
        note_workers(tracker, reading);
    }

    if (lag_manager_age(&tracker->status) == lag_manager_age(&before))
        return;
    for (enum lag_gauge gauge = LAG_GAUGE_DONE; gauge < LAG_GAUGE_COUNT; gauge++)
        tracker->spent.values[gauge] =
            tracker->status.values[gauge] - lag_sum_gauges(&before, gauge, gauge);
}

static void take_load(struct lag_capacity_tracker *tracker, const struct lag_manager *manager,
                      lag_time end)
{
    while (tracker->next_load < manager->load.count &&
           manager->load.items[tracker->next_load].time <= end) {
        tracker->load = manager->load.items[tracker->next_load++];
        note_workers(tracker, &tracker->load);
    }
}

/* The manager's own account is better than that of the tasks, which are booked at their ends. */
static void share_own_time(const struct lag_manager_reading *spent, struct lag_capacity *result)
{
    double total = lag_manager_age(spent);

    if (total <= 0)
        return;
    result->transfer_share = lag_sum_gauges(spent, LAG_GAUGE_SENDING, LAG_GAUGE_RECEIVING) / total;
    result->think_share = lag_sum_gauges(spent, LAG_GAUGE_MESSAGES, LAG_GAUGE_APPLICATION) / total;
}

static struct lag_capacity take_tasks(struct lag_capacity_tracker *tracker,
                                      const struct lag_manager *manager, double alpha,
                                      lag_time start, lag_time end)
{
    struct lag_task_tally tally = {0};
    double transfer = 0;
    double think = 0;

    for (; tracker->next_task < manager->tasks.count; tracker->next_task++) {
        const struct lag_task_time *task = &manager->tasks.items[tracker->next_task];

        if (task->end > end)
            break;
        lag_tally_task(&tally, task);
        lag_move_average(&tracker->moving, task, alpha);
        transfer += task->transfer;
        think += isnan(task->think) ? 0 : task->think;
    }

    struct lag_capacity result = lag_close_tally(&tally, manager);
    result.start = start;
    result.end = end;
    if (start != LAG_NO_TIME && end > start && manager->lists_tasks) {
        result.transfer_share = fmin(transfer / (double)(end - start), 1);
        result.think_share = isnan(result.think) ? NAN : fmin(think / (double)(end - start), 1);
    }
    return result;
}

/* A run's spans know the moment. A reading may be older, and adds what they cannot tell. */
static struct lag_manager_reading current_status(const struct lag_capacity_tracker *tracker)
{
    struct lag_manager_reading status = tracker->status;

    if (status.time != LAG_NO_TIME && status.time >= tracker->load.time)
        return status;
    for (enum lag_gauge gauge = 0; gauge < LAG_GAUGE_COUNT; gauge++) {
        if (!isnan(tracker->load.values[gauge]))
            status.values[gauge] = tracker->load.values[gauge];
    }
    return status;
}

void lag_measure_stretch(struct lag_capacity_tracker *tracker, const struct lag_manager *manager,
                         const struct lag_capacity_options *options, lag_time start, lag_time end,
                         struct lag_capacity *ret)
{
    *ret = take_tasks(tracker, manager, options->alpha, start, end);
    take_readings(tracker, manager, end);
    take_load(tracker, manager, end);

    ret->status = current_status(tracker);
    ret->spent = tracker->spent;
    if (!manager->lists_tasks || tracker->status.time == end)
        share_own_time(&ret->spent, ret);

    const double *gauges = ret->status.values;
    ret->workers = gauges[LAG_GAUGE_WORKERS];
    ret->demand = gauges[LAG_GAUGE_WAITING] + gauges[LAG_GAUGE_RUNNING];
    ret->moving = lag_capacity_of(&tracker->moving);
    lag_recommend_workers(ret, options, ret->moving, lag_cores_of(&tracker->moving),
                          tracker->worker_cores);
    if (ret->slots > 0 && gauges[LAG_GAUGE_RUNNING] >= 0)
        ret->occupancy = fmin(gauges[LAG_GAUGE_RUNNING] / ret->slots, 1);
    ret->bound = lag_find_bound(ret);
    lag_choose_tips(ret);
}

/* Tasks without times make one window of whatever there is. */
bool lag_measure_next_window(struct lag_capacity_tracker *tracker,
                             const struct lag_manager *manager,
                             const struct lag_capacity_options *options, lag_time width,
                             lag_time until, struct lag_capacity *ret)
{
    lag_time next = lag_next_news(tracker, manager);

    if (next == LAG_END_OF_TIME)
        return false;
    if (next == LAG_NO_TIME) {
        lag_measure_stretch(tracker, manager, options, LAG_NO_TIME, LAG_NO_TIME, ret);
        return true;
    }

    lag_time end = next + (width - next % width) % width;
    if (end > until)
        return false;
    lag_measure_stretch(tracker, manager, options, end - width, end, ret);
    return true;
}

void lag_forget_tracked(struct lag_capacity_tracker *tracker, struct lag_manager *manager)
{
    size_t tasks = 0;
    size_t readings = 0;

    while (tracker->next_task < manager->tasks.count)
        manager->tasks.items[tasks++] = manager->tasks.items[tracker->next_task++];
    while (tracker->next_reading < manager->readings.count)
        manager->readings.items[readings++] = manager->readings.items[tracker->next_reading++];

    manager->tasks.count = tasks;
    manager->readings.count = readings;
    tracker->next_task = 0;
    tracker->next_reading = 0;
}
