/*
 * Warm-up: the first work on every worker is slow alike, and all that follows is quick. It would
 * look like several stragglers, but no fix to those spans would help.
 */
#include "findings/detector.h"

#include "base/statistics.h"

enum {
    LEAST_FIRST_WAVE = 2,
    LEAST_SLOW_PERCENT = 75,
    LEAST_LATER_WORK = 3,
    MOST_SPREAD = 2,
};

#define LEAST_RATIO 1.5

/* For each resource, and last for work without one, when its first work ended. */
static lag_time *find_first_ends(const struct lag_inquiry *inquiry)
{
    const struct lag_spans *spans = &inquiry->run->spans;
    lag_time *ends = lag_new_array(lag_time, spans->count + 1);

    for (uint32_t i = 0; i <= spans->count; i++)
        ends[i] = LAG_END_OF_TIME;

    for (uint32_t span = 0; span < spans->count; span++) {
        lag_time *end = &ends[LAG_MIN(inquiry->work->resource_of[span], spans->count)];

        if (inquiry->work->cohort_of[span] != LAG_NONE)
            *end = LAG_MIN(*end, spans->end[span]);
    }
    return ends;
}

static bool is_in_first_wave(const struct lag_inquiry *inquiry, const lag_time *first_ends,
                             uint32_t span)
{
    const struct lag_run *run = inquiry->run;
    lag_time first_end = first_ends[LAG_MIN(inquiry->work->resource_of[span], run->spans.count)];
    lag_time duration = lag_span_duration(run, span);

    /* The next start is often logged just before the end that made room for it. */
    return run->spans.start[span] + LAG_MAX(LAG_MIN(run->tick, duration / 2), duration / 4) <
           first_end;
}

struct waves {
    lag_indexes first;
    lag_time first_median;
    lag_time later_median;
    size_t later_count;
};

static struct waves split_waves(const struct lag_inquiry *inquiry, const struct lag_cohort *cohort,
                                const lag_time *first_ends)
{
    LAG_AUTO_VECTOR lag_samples first = {0};
    LAG_AUTO_VECTOR lag_samples later = {0};
    struct waves waves = {0};

    lag_for_each (member, &cohort->members) {
        double duration = (double)lag_span_duration(inquiry->run, *member);

        if (inquiry->run->spans.outcome[*member] != LAG_OUTCOME_OK)
            continue;
        if (is_in_first_wave(inquiry, first_ends, *member)) {
            lag_push(&waves.first, *member);
            lag_push(&first, duration);
        } else {
            lag_push(&later, duration);
        }
    }

    waves.later_count = later.count;
    waves.first_median = first.count ? (lag_time)lag_median(&first) : 0;
    waves.later_median = first.count ? (lag_time)lag_median(&later) : 0;
    return waves;
}

static void report(struct lag_inquiry *inquiry, const struct waves *waves, lag_wastes *wastes)
{
    const struct lag_run *run = inquiry->run;
    LAG_CLEANUP(lag_claim_deinit) struct lag_claim claim = {0};

    lag_claim_wastes(inquiry->ledger, &claim, wastes, true);
    lag_mark_explained(inquiry, wastes);
    if (!lag_is_worth_telling(inquiry, &claim))
        return;

    struct lag_finding *finding =
        lag_add_finding(inquiry, "warm-up", &claim, "The first %s ran slowly, as warm-up does",
                        lag_say_amount(wastes->count, inquiry->work->noun).text);

    lag_mark_ordinary(finding);
    lag_explain(finding, "They took %s each, and later ones %s (medians).",
                lag_say_duration(waves->first_median).text,
                lag_say_duration(waves->later_median).text);
    lag_cite(finding, run->spans.closing[lag_longest_of(run, wastes)->span]);
}

static void examine(struct lag_inquiry *inquiry, const struct lag_cohort *cohort,
                    const lag_time *first_ends)
{
    const struct lag_run *run = inquiry->run;
    struct waves waves = split_waves(inquiry, cohort, first_ends);
    LAG_AUTO_VECTOR lag_wastes wastes = {0};
    size_t slow = 0;

    /* One that is far slower than the rest of the wave has a trouble of its own. */
    lag_for_each (span, &waves.first) {
        lag_time duration = lag_span_duration(run, *span);

        if ((double)duration <= (double)waves.later_median * LEAST_RATIO)
            continue;
        slow++;
        if ((double)duration <= (double)waves.first_median * MOST_SPREAD)
            lag_push(&wastes, (struct lag_waste){*span,
                                                 {run->spans.start[*span] + waves.later_median,
                                                  run->spans.end[*span]}});
    }

    if (wastes.count >= LEAST_FIRST_WAVE &&
        waves.later_count >= LAG_MAX(waves.first.count, (size_t)LEAST_LATER_WORK) &&
        lag_at_least(slow, waves.first.count, LEAST_SLOW_PERCENT))
        report(inquiry, &waves, &wastes);
    free(waves.first.items);
}

void lag_detect_warm_up(struct lag_inquiry *inquiry)
{
    LAG_AUTO_FREE lag_time *first_ends = find_first_ends(inquiry);

    lag_for_each (cohort, &inquiry->work->cohorts)
        examine(inquiry, cohort, first_ends);
}
