/* Schedules a run's work again. New times count from its start. */
#include <math.h>

#include "analysis/dataflow/schedule.h"
#include "base/heap.h"

enum {
    MOST_SLOTS = 1 << 20,
};

struct progress {
    lag_time ready;
    lag_time end;
    uint32_t done;
};

/* A moment, as it really was and as it is now. */
struct anchor {
    lag_time real;
    lag_time new;
};

struct replay {
    const struct lag_schedule *schedule;
    const struct lag_run *run;
    struct lag_scenario scenario;
    struct progress *batches;
    lag_time *ends;         /* by span */
    lag_time_heap free;     /* from when each slot is */
    uint32_t slots;         /* that the run really had */
    size_t passed;          /* of the batches by end */
    struct anchor frontier; /* the end of all those, or of the idle time after them */
    lag_time busy_until;    /* really, by the batches so far */
};

static void pass_batches(struct replay *replay, lag_time until)
{
    const struct lag_schedule *schedule = replay->schedule;

    for (; replay->passed < schedule->by_end.count; replay->passed++) {
        uint32_t index = schedule->by_end.items[replay->passed];
        const struct lag_batch *batch = &schedule->batches.items[index];

        if (batch->end > until || replay->batches[index].done < batch->awaited)
            break;
        replay->frontier =
            (struct anchor){batch->end, LAG_MAX(replay->frontier.new, replay->batches[index].end)};
    }
}

static lag_time after(const struct replay *replay, struct anchor anchor, lag_time time,
                      double idle_factor)
{
    lag_time idle = LAG_MAX(time - LAG_MAX(anchor.real, replay->busy_until), 0);

    return anchor.new + LAG_MAX(time - anchor.real, 0) - idle + llround((double)idle * idle_factor);
}

/* All that comes later follows the end of the idle time, and not only the batch that ends it. */
static void pass_idle_time(struct replay *replay, lag_time until)
{
    if (until > replay->busy_until)
        replay->frontier = (struct anchor){
            until, after(replay, replay->frontier, until, replay->scenario.idle_factor)};
}

static void begin_batch(struct replay *replay, uint32_t index)
{
    const struct lag_batch *batch = &replay->schedule->batches.items[index];

    pass_idle_time(replay, batch->start);

    struct anchor anchor =
        batch->predecessors.count ? (struct anchor){LAG_NO_TIME} : replay->frontier;

    lag_for_each (earlier, &batch->predecessors) {
        anchor.real = LAG_MAX(anchor.real, replay->schedule->batches.items[*earlier].end);
        anchor.new = LAG_MAX(anchor.new, replay->batches[*earlier].end);
    }
    replay->batches[index].ready =
        after(replay, anchor, batch->start, replay->scenario.idle_factor);
    replay->batches[index].end = replay->batches[index].ready;
    replay->busy_until = LAG_MAX(replay->busy_until, batch->end);
}

static lag_time ready_time(const struct replay *replay, uint32_t span)
{
    const struct lag_schedule *schedule = replay->schedule;
    const struct lag_spans *spans = &replay->run->spans;
    const struct lag_batch *batch = &schedule->batches.items[schedule->batch_of[span]];
    lag_time ready = replay->batches[schedule->batch_of[span]].ready;
    uint32_t before = schedule->work->previous_try[span];

    if (batch->container == LAG_NONE)
        ready += (spans->ready[span] == LAG_NO_TIME ? spans->start[span] : spans->ready[span]) -
                 batch->start;
    if (before != LAG_NONE && spans->outcome[before] == LAG_OUTCOME_FAILED)
        ready = LAG_MAX(ready, replay->ends[before]);
    return ready;
}

static void place_work(struct replay *replay, uint32_t span)
{
    const struct lag_schedule *schedule = replay->schedule;
    struct progress *progress = &replay->batches[schedule->batch_of[span]];
    lag_time free_from = replay->free.count ? lag_heap_take(&replay->free) : 0;
    lag_time start = LAG_MAX(free_from, ready_time(replay, span));

    replay->ends[span] = start + LAG_MIN(replay->scenario.durations[span], LAG_LATEST_TIME - start);
    lag_heap_add(&replay->free, replay->ends[span]);
    if (replay->run->spans.start[span] + schedule->durations[span] <=
        schedule->batches.items[schedule->batch_of[span]].end) {
        progress->end = LAG_MAX(progress->end, replay->ends[span]);
        progress->done++;
    }
}

static void change_slots(struct replay *replay, const struct lag_schedule_step *step)
{
    replay->slots += step->kind == LAG_STEP_ARRIVAL ? step->index : -step->index;

    size_t wanted = (size_t)LAG_MIN(
        LAG_MAX(round(replay->slots * replay->scenario.slot_factor), replay->slots > 0),
        MOST_SLOTS);
    while (replay->free.count < wanted)
        lag_heap_add(&replay->free, replay->scenario.has_slots_at_once
                                        ? 0
                                        : after(replay, replay->frontier, step->time, 1));
    while (replay->free.count > wanted)
        lag_heap_take(&replay->free);
}

lag_time lag_replay(const struct lag_schedule *schedule, struct lag_scenario scenario)
{
    const struct lag_run *run = schedule->work->run;
    LAG_AUTO_FREE struct progress *batches =
        lag_new_array(struct progress, schedule->batches.count);
    LAG_AUTO_FREE lag_time *ends = lag_new_array(lag_time, run->spans.count);
    struct replay replay = {schedule, run, scenario, batches, ends};

    /* By a log's clock, a batch may seem to begin before the one that it follows has ended. */
    lag_time doubt = run->stated.count ? 0 : run->tick;

    replay.busy_until = schedule->opening;
    replay.frontier =
        (struct anchor){schedule->opening, llround((double)(schedule->opening - run->start) *
                                                   scenario.start_up_factor)};
    lag_for_each (step, &schedule->steps) {
        pass_batches(&replay, step->time + doubt);
        if (step->kind == LAG_STEP_BATCH)
            begin_batch(&replay, step->index);
        else if (step->kind == LAG_STEP_WORK)
            place_work(&replay, step->index);
        else
            change_slots(&replay, step);
    }
    pass_batches(&replay, LAG_END_OF_TIME);
    free(replay.free.items);
    return after(&replay, replay.frontier, run->end, scenario.idle_factor);
}
