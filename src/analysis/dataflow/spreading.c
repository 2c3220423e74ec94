#include "analysis/dataflow/spreading.h"

#include "base/heap.h"

enum {
    MOST_TICKS_MOVED = 2,
};

struct spreader {
    const struct lag_schedule *schedule;
    const struct lag_run *run;
    lag_time_heap *ends; /* by resource, of the last work in each slot */
    lag_time *opening;   /* by batch; LAG_NO_TIME until it has begun */
    lag_time busy_until;
};

static lag_time opening_of(struct spreader *spreader, uint32_t span, lag_time latest)
{
    uint32_t batch = spreader->schedule->batch_of[span];
    lag_time *opening = &spreader->opening[batch];

    if (*opening == LAG_NO_TIME)
        *opening = spreader->busy_until < latest ? spreader->busy_until + 1 : spreader->run->start;
    return *opening;
}

static lag_time place(struct spreader *spreader, uint32_t span)
{
    const struct lag_schedule *schedule = spreader->schedule;
    const struct lag_run *run = spreader->run;
    uint32_t resource = LAG_MIN(schedule->work->resource_of[span], run->spans.count);
    lag_time_heap *ends = &spreader->ends[resource];
    lag_time duration = schedule->durations[span];
    lag_time start = run->spans.start[span];
    lag_time latest =
        LAG_MAX(LAG_MIN(start + run->tick * MOST_TICKS_MOVED, run->end - duration), start);
    lag_time opening = LAG_MIN(opening_of(spreader, span, latest), latest);

    start = LAG_MAX(start, opening);
    if (ends->count && ends->count >= schedule->slots_of[resource] && ends->items[0] < latest) {
        lag_time vacant = lag_heap_take(ends) + 1;

        start = LAG_MAX(start, vacant);
    }
    lag_heap_add(ends, start + duration);
    spreader->busy_until = LAG_MAX(spreader->busy_until, start + duration);
    return start;
}

lag_time *lag_spread_starts(const struct lag_schedule *schedule)
{
    const struct lag_run *run = schedule->work->run;
    lag_time *starts = lag_new_array(lag_time, run->spans.count);
    LAG_AUTO_FREE lag_time_heap *ends = lag_new_array(lag_time_heap, run->spans.count + 1);
    LAG_AUTO_FREE lag_time *opening = lag_new_array(lag_time, schedule->batches.count);
    struct spreader spreader = {schedule, run, ends, opening, LAG_NO_TIME};

    for (size_t batch = 0; batch < schedule->batches.count; batch++)
        opening[batch] = LAG_NO_TIME;
    lag_for_each (step, &schedule->steps) {
        if (step->kind == LAG_STEP_WORK && schedule->durations[step->index])
            starts[step->index] = run->stated.count ? step->time : place(&spreader, step->index);
    }
    for (uint32_t resource = 0; resource <= run->spans.count; resource++)
        free(ends[resource].items);
    return starts;
}
