/* For a short while, far more requests of a type begin than usual. Sampled traces cannot tell. */
#include "base/statistics.h"
#include "findings/detector.h"
#include "findings/requests/detector.h"

enum {
    PERIODS = 30,
    TIMES_THE_USUAL = 4,
    LEAST_EXTRA = 20,
    LEAST_REQUESTS = 60,
};

struct timeline {
    const struct lag_paths *paths;
    const struct lag_request_type *type;
    lag_time start;
    lag_time period;
    size_t counts[PERIODS];
};

static uint32_t root_of(const struct timeline *timeline, uint32_t path)
{
    return timeline->paths->paths.items[path].root;
}

static size_t period_of(const struct timeline *timeline, uint32_t path)
{
    return (size_t)((timeline->paths->run->spans.start[root_of(timeline, path)] - timeline->start) /
                    timeline->period);
}

static double count_periods(struct timeline *timeline)
{
    const lag_time *starts = timeline->paths->run->spans.start;
    LAG_AUTO_VECTOR lag_samples counts = {0};
    lag_time last = LAG_NO_TIME;

    timeline->start = LAG_END_OF_TIME;
    lag_for_each (path, &timeline->type->paths) {
        timeline->start = LAG_MIN(timeline->start, starts[root_of(timeline, *path)]);
        last = LAG_MAX(last, starts[root_of(timeline, *path)]);
    }
    timeline->period = (last - timeline->start) / PERIODS + 1;
    lag_for_each (path, &timeline->type->paths)
        timeline->counts[period_of(timeline, *path)]++;
    for (size_t i = 0; i < PERIODS; i++)
        lag_push(&counts, (double)timeline->counts[i]);
    return lag_median(&counts);
}

static void draw(struct lag_finding *finding, const struct timeline *timeline, size_t first,
                 size_t end)
{
    finding->picture.kind = LAG_PICTURE_ACTIVITY;
    finding->picture.caption =
        lag_format("Requests that begin in each %s", lag_say_duration(timeline->period).text);
    for (size_t i = 0; i < PERIODS; i++)
        lag_push(&finding->picture.dots,
                 (struct lag_dot){(double)(timeline->start + (lag_time)i * timeline->period),
                                  (double)timeline->counts[i], LAG_NONE, i >= first && i < end});
}

/* Against the requests that came before it, since those after may still queue behind it. */
static lag_time find_norm(const struct timeline *timeline, size_t first, size_t end)
{
    LAG_AUTO_VECTOR lag_samples durations = {0};

    lag_for_each (path, &timeline->type->paths) {
        size_t period = period_of(timeline, *path);

        if (first > PERIODS / 4 ? period < first : period < first || period >= end)
            lag_push(&durations,
                     (double)lag_span_duration(timeline->paths->run, root_of(timeline, *path)));
    }
    return (lag_time)lag_median(&durations);
}

/* The loss lies in the span for which a request waited longest. */
static uint32_t longest_step(const struct lag_paths *paths, uint32_t path)
{
    const struct lag_step *steps = &paths->steps.items[paths->paths.items[path].first_step];
    const struct lag_step *longest = steps;

    for (uint32_t i = 1; i < paths->paths.items[path].step_count; i++)
        longest = steps[i].self > longest->self ? &steps[i] : longest;
    return longest->span;
}

static void report(struct lag_request_inquiry *inquiry, const struct timeline *timeline,
                   size_t first, size_t end, double usual)
{
    const struct lag_run *run = inquiry->paths->run;
    LAG_AUTO_FREE char *label = lag_request_label(inquiry->paths, timeline->type);
    LAG_AUTO_VECTOR lag_delays delays = {0};
    lag_time norm = find_norm(timeline, first, end);
    lag_time length = (lag_time)(end - first) * timeline->period;

    lag_for_each (path, &timeline->type->paths) {
        if (period_of(timeline, *path) >= first && period_of(timeline, *path) < end)
            lag_push(&delays,
                     (struct lag_delay){longest_step(inquiry->paths, *path),
                                        lag_span_duration(run, root_of(timeline, *path)) - norm});
    }

    struct lag_finding *finding = lag_add_delay_finding(
        inquiry, "unusual number", &delays,
        lag_format("A burst of %s requests of %s", lag_say_count(delays.count).text, label));
    finding->start = timeline->start + (lag_time)first * timeline->period;
    finding->end = finding->start + length;
    lag_explain(finding, "They began within %s from %s, where %.0f are usual.",
                lag_say_duration(length).text, lag_say_time_of_day(finding->start).text,
                usual * (double)(end - first));
    if (norm && finding->lost > norm)
        lag_explain(finding, "Each took %s longer than the usual %s.",
                    lag_say_duration(finding->lost).text, lag_say_duration(norm).text);
    else
        finding->severity = LAG_SEVERITY_NOTE;
    draw(finding, timeline, first, end);
    lag_cite_worst(finding, run, &delays);
}

static void judge_type(struct lag_request_inquiry *inquiry, const struct lag_request_type *type)
{
    struct timeline timeline = {inquiry->paths, type};
    double usual = count_periods(&timeline);
    size_t first = 0;

    for (size_t i = 1; i < PERIODS; i++)
        first = timeline.counts[i] > timeline.counts[first] ? i : first;

    /* Work that always comes in batches has no usual rate. */
    double least = usual * TIMES_THE_USUAL;
    if (usual < 1 || (double)timeline.counts[first] < LAG_MAX(least, usual + LEAST_EXTRA))
        return;

    size_t end = first + 1;
    while (first && (double)timeline.counts[first - 1] >= least)
        first--;
    while (end < PERIODS && (double)timeline.counts[end] >= least)
        end++;
    report(inquiry, &timeline, first, end, usual);
}

void lag_detect_bursts(struct lag_request_inquiry *inquiry)
{
    lag_for_each (type, &inquiry->paths->types) {
        if (inquiry->paths->run->requests && type->paths.count >= LEAST_REQUESTS)
            judge_type(inquiry, type);
    }
}
