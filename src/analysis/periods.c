#include "analysis/periods.h"

#include "base/statistics.h"

enum {
    /* By this many must the slow outnumber the rest, and as many quick ones end a period. */
    LEAST_LEAD = 20,
    LEAST_OUTSIDE = 30,
    SLOW_RATIO = 2,
    LEAST_MEDIAN_RATIO = 3,
};

#define MEDIAN 0.5
#define FIRST_DECILE 0.1

struct timing {
    lag_time start;
    lag_time duration;
    uint32_t span;
    uint32_t resource;
};

/* Work of one kind, in order of start. */
struct series {
    const struct timing *items;
    size_t count;
};

struct stretch {
    size_t first;
    size_t end;
};

typedef LAG_VECTOR(struct stretch) stretches;

static void add_durations(struct series series, struct stretch stretch, lag_samples *samples)
{
    for (size_t i = stretch.first; i < stretch.end; i++)
        lag_push(samples, (double)series.items[i].duration);
}

static double quantile_of(struct series series, struct stretch stretch, double quantile)
{
    LAG_AUTO_VECTOR lag_samples durations = {0};

    add_durations(series, stretch, &durations);
    return lag_quantile(&durations, quantile);
}

/* The stretches in which slow work has its greatest lead over the rest. */
static void find_stretches(struct series series, double slow, stretches *ret)
{
    struct stretch best = {0};
    long best_lead = 0;
    long lead = 0;

    for (size_t i = 0; i < series.count; i++) {
        lead += (double)series.items[i].duration > slow ? 1 : -1;
        if (lead > best_lead) {
            best_lead = lead;
            best.end = i + 1;
        }
        if (lead > 0 && lead > best_lead - LEAST_LEAD && i + 1 < series.count)
            continue;

        if (best_lead >= LEAST_LEAD)
            lag_push(ret, best);
        best.first = i + 1;
        best_lead = 0;
        lead = 0;
    }
}

/* The span of median length outside the stretches, or NULL if there are too few. */
static const struct timing *find_usual(struct series series, const stretches *slow)
{
    LAG_AUTO_VECTOR lag_samples durations = {0};
    const struct timing *usual = series.items;
    size_t first = 0;

    lag_for_each (stretch, slow) {
        add_durations(series, (struct stretch){first, stretch->first}, &durations);
        first = stretch->end;
    }
    add_durations(series, (struct stretch){first, series.count}, &durations);
    if (durations.count < LEAST_OUTSIDE)
        return NULL;

    lag_time median = (lag_time)lag_median(&durations);
    for (size_t i = 0; i < series.count; i++) {
        if (llabs(series.items[i].duration - median) < llabs(usual->duration - median))
            usual = &series.items[i];
    }
    return usual;
}

static void add_period(struct series series, struct stretch stretch, const struct timing *usual,
                       lag_periods *periods)
{
    struct lag_period period = {
        .interval = {series.items[stretch.first].start, series.items[stretch.end - 1].start},
        .resource = usual->resource,
        .count = stretch.end - stretch.first,
        .median = (lag_time)quantile_of(series, stretch, MEDIAN),
        .norm = usual->duration,
        .usual = usual->span,
    };

    /* Work that arrives at one stroke and is served in turn has no period. */
    if (period.median / LEAST_MEDIAN_RATIO < period.norm ||
        period.interval.end - period.interval.start < period.median)
        return;

    for (const struct timing *at = &series.items[stretch.first]; at < &series.items[stretch.end];
         at++) {
        if (at->duration > period.norm)
            lag_push(
                &period.wastes,
                (struct lag_waste){at->span, {at->start + period.norm, at->start + at->duration}});
    }
    lag_push(periods, period);
}

static bool search_above(struct series series, double quantile, const struct lag_run *run,
                         lag_periods *periods)
{
    double base = quantile_of(series, (struct stretch){0, series.count}, quantile);
    LAG_AUTO_VECTOR stretches slow = {0};
    size_t before = periods->count;

    find_stretches(series, base * SLOW_RATIO + (double)lag_duration_error(run, (lag_time)base),
                   &slow);

    const struct timing *usual = slow.count ? find_usual(series, &slow) : NULL;
    for (size_t i = 0; usual && i < slow.count; i++)
        add_period(series, slow.items[i], usual, periods);
    return periods->count > before;
}

/* A period that holds most of the work sets the median itself. */
static void search(struct series series, const struct lag_run *run, lag_periods *periods)
{
    if (series.count >= LEAST_LEAD + LEAST_OUTSIDE && !search_above(series, MEDIAN, run, periods))
        search_above(series, FIRST_DECILE, run, periods);
}

static int compare_timings(const void *a, const void *b, void *context)
{
    const struct timing *left = a;
    const struct timing *right = b;
    int order = LAG_COMPARE(left->resource, right->resource);

    order = order ?: LAG_COMPARE(left->start, right->start);
    return order ?: LAG_COMPARE(left->span, right->span);
}

static void search_cohort(const struct lag_ledger *ledger, const struct lag_cohort *cohort,
                          bool by_resource, lag_periods *periods)
{
    const struct lag_work *work = ledger->work;
    const struct lag_run *run = work->run;
    LAG_AUTO_VECTOR LAG_VECTOR(struct timing) all = {0};

    lag_for_each (span, &cohort->members) {
        uint32_t resource = by_resource ? work->resource_of[*span] : LAG_NONE;

        if (run->spans.outcome[*span] == LAG_OUTCOME_OK && !ledger->explained[*span] &&
            (resource != LAG_NONE || !by_resource))
            lag_push(&all, (struct timing){run->spans.start[*span], lag_span_duration(run, *span),
                                           *span, resource});
    }
    lag_sort(&all, compare_timings, NULL);

    for (size_t first = 0, end = 0; first < all.count; first = end) {
        while (end < all.count && all.items[end].resource == all.items[first].resource)
            end++;
        search((struct series){&all.items[first], end - first}, run, periods);
    }
}

void lag_find_slow_periods(const struct lag_ledger *ledger, bool by_resource, lag_periods *ret)
{
    const struct lag_run *run = ledger->work->run;

    /* Within a container, order often goes with the size of the data. */
    lag_for_each (cohort, &ledger->work->cohorts) {
        if (cohort->container == LAG_NONE || run->spans.kind[cohort->container] == LAG_SPAN_RUN)
            search_cohort(ledger, cohort, by_resource, ret);
    }
}

void lag_periods_deinit(lag_periods *periods)
{
    lag_for_each (period, periods)
        free(period->wastes.items);
    free(periods->items);
}
