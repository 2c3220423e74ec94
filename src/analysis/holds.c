#include "analysis/holds.h"

enum {
    LEAST_FINISHED = 4,
    LEAST_MEDIANS = 4,
    LEAST_HELD = 2,
    /* Those let go together end within this part of the wait, besides their own usual time. */
    PARTS_OF_A_WAIT = 10,
};

static int compare_by_end(const void *a, const void *b, void *context)
{
    const struct lag_waste *left = a;
    const struct lag_waste *right = b;

    return LAG_COMPARE(left->interval.end, right->interval.end)
               ?: LAG_COMPARE(left->span, right->span);
}

static void find_overdue(const struct lag_ledger *ledger, lag_wastes *overdue)
{
    const struct lag_run *run = ledger->work->run;

    lag_for_each (cohort, &ledger->work->cohorts) {
        lag_for_each (span, &cohort->members) {
            lag_time duration = lag_span_duration(run, *span);
            bool is_overdue = duration >= lag_medians(cohort, LEAST_MEDIANS) &&
                              duration - cohort->median >= LAG_SECOND;

            if (cohort->finished >= LEAST_FINISHED && is_overdue &&
                run->spans.outcome[*span] != LAG_OUTCOME_UNKNOWN && !ledger->explained[*span])
                lag_push(overdue, (struct lag_waste){*span,
                                                     {run->spans.start[*span] + cohort->median,
                                                      run->spans.end[*span]}});
        }
    }
    lag_sort(overdue, compare_by_end, NULL);
}

static lag_time slack_for(const struct lag_work *work, const struct lag_waste *waste)
{
    return (waste->interval.end - waste->interval.start) / PARTS_OF_A_WAIT +
           lag_medians(lag_cohort_of(work, waste->span), 2) + work->run->tick;
}

static struct lag_hold hold_from(const struct lag_work *work, const lag_wastes *overdue,
                                 size_t first)
{
    const struct lag_waste *leader = &overdue->items[first];
    struct lag_hold hold = {.interval = leader->interval};
    lag_time last_start = leader->interval.start;

    lag_push(&hold.held, *leader);
    for (const struct lag_waste *waste = leader + 1; waste <= &lag_last(overdue); waste++) {
        if (waste->interval.end > leader->interval.end + slack_for(work, leader) ||
            waste->interval.start > leader->interval.end)
            break;
        lag_push(&hold.held, *waste);
        hold.interval.start = LAG_MIN(hold.interval.start, waste->interval.start);
        last_start = LAG_MAX(last_start, waste->interval.start);
    }

    hold.staggered = last_start - hold.interval.start >
                     lag_last(&hold.held).interval.end - hold.interval.end + work->run->tick;
    return hold;
}

void lag_find_holds(const struct lag_ledger *ledger, lag_holds *ret)
{
    LAG_AUTO_VECTOR lag_wastes overdue = {0};

    find_overdue(ledger, &overdue);
    for (size_t first = 0; first < overdue.count;) {
        struct lag_hold hold = hold_from(ledger->work, &overdue, first);

        first += hold.held.count;
        if (hold.held.count >= LEAST_HELD)
            lag_push(ret, hold);
        else
            free(hold.held.items);
    }
}

void lag_holds_deinit(lag_holds *holds)
{
    lag_for_each (hold, holds)
        free(hold->held.items);
    lag_vector_deinit(holds);
}

uint32_t lag_find_holder(const struct lag_work *work, const struct lag_hold *hold)
{
    const struct lag_spans *spans = &work->run->spans;
    lag_time slack = slack_for(work, hold->held.items);
    uint32_t holder = LAG_NONE;

    for (uint32_t span = 0; span < spans->count; span++) {
        bool is_unusual = work->cohort_of[span] != LAG_NONE &&
                          lag_cohort_of(work, span)->finished < LEAST_FINISHED;

        if (is_unusual && spans->start[span] <= hold->interval.start + work->run->tick &&
            spans->start[span] >= hold->interval.start - slack &&
            llabs(spans->end[span] - hold->interval.end) <= slack)
            holder = span;
    }
    return holder;
}
