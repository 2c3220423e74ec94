/*
 * A worker or host that is slow for nearly all it runs. Each span is held against its siblings on
 * other resources. If its spans also had more data, the fault is skew and not the resource.
 */
#include "findings/detector.h"

#include "analysis/excess.h"
#include "base/map.h"
#include "base/statistics.h"
#include "findings/traits/traits.h"

enum {
    LEAST_COMPARED = 3,
    LEAST_OTHERS = 2,
    LEAST_SLOW_PERCENT = 75,
    LEAST_SWAYING_PERCENT = 10,
};

#define LEAST_RATIO 1.5
#define LEAST_MEAN_RATIO 4.0

struct suspect {
    uint32_t resource;
    lag_indexes spans; /* by cohort */
    lag_wastes wastes;
    lag_samples ratios;
    lag_indexes compared; /* the span of each ratio */
};

typedef LAG_VECTOR(struct suspect) suspects;

/* Waiting for a busy scheduler is not the resource's fault. */
static lag_time own_time(const struct lag_run *run, uint32_t span)
{
    return run->is_fed_serially ? run->stated.items[span].phases[LAG_PHASE_PROCESSING]
                                : lag_span_duration(run, span);
}

static bool is_comparable(const struct lag_inquiry *inquiry, uint32_t span)
{
    return inquiry->work->cohort_of[span] != LAG_NONE && !inquiry->ledger->explained[span] &&
           inquiry->run->spans.outcome[span] != LAG_OUTCOME_FAILED;
}

static void gather(const struct lag_inquiry *inquiry, suspects *all)
{
    LAG_AUTO_MAP struct lag_map suspect_of = {0};

    lag_reserve(all, 1);
    lag_for_each (link, &inquiry->run->links) {
        if (link->kind != LAG_LINK_RUNS_ON || !is_comparable(inquiry, link->from))
            continue;

        uint32_t index = *lag_map_at(&suspect_of, link->to, (uint32_t)all->count);
        if (index == all->count)
            lag_push(all, (struct suspect){.resource = link->to});
        lag_push(&all->items[index].spans, link->from);
    }
}

/* The median of the cohort's other members, or 0 if they are too few. */
static lag_time norm_without(const struct lag_inquiry *inquiry, const uint32_t *own, size_t count,
                             const uint8_t *sides)
{
    const struct lag_cohort *cohort = lag_cohort_of(inquiry->work, own[0]);
    LAG_AUTO_VECTOR lag_samples others = {0};

    if (!lag_at_least(count, cohort->finished, LEAST_SWAYING_PERCENT))
        return inquiry->run->is_fed_serially ? cohort->median_processing : cohort->median;

    lag_for_each (member, &cohort->members) {
        if (sides[*member] != LAG_SIDE_SUSPECT && is_comparable(inquiry, *member) &&
            inquiry->run->spans.outcome[*member] == LAG_OUTCOME_OK)
            lag_push(&others, (double)own_time(inquiry->run, *member));
    }
    /* The median of two is no norm, so then it must be slower than both. */
    if (others.count < LEAST_OTHERS)
        return 0;
    return (lag_time)lag_quantile(&others, others.count == LEAST_OTHERS ? 1 : 0.5);
}

/* Work that never finished says something only once it has run too long. */
static void compare_span(const struct lag_run *run, struct suspect *suspect, uint32_t span,
                         lag_time norm)
{
    double ratio = (double)own_time(run, span) / (double)norm;
    lag_time end = run->spans.end[span];

    if (ratio > LEAST_RATIO)
        lag_push(&suspect->wastes,
                 (struct lag_waste){span, {end - own_time(run, span) + norm, end}});
    if (ratio > LEAST_RATIO || run->spans.outcome[span] == LAG_OUTCOME_OK) {
        lag_push(&suspect->ratios, ratio);
        lag_push(&suspect->compared, span);
    }
}

static int compare_by_cohort(const void *a, const void *b, void *context)
{
    const uint32_t *cohort_of = context;
    uint32_t left = *(const uint32_t *)a;
    uint32_t right = *(const uint32_t *)b;

    return LAG_COMPARE(cohort_of[left], cohort_of[right]) ?: LAG_COMPARE(left, right);
}

static bool are_mostly_slow(size_t slow, size_t compared)
{
    return slow >= LEAST_COMPARED && lag_at_least(slow, compared, LEAST_SLOW_PERCENT);
}

static void forget_from(struct suspect *suspect, size_t wastes, size_t ratios)
{
    suspect->wastes.count = wastes;
    suspect->ratios.count = ratios;
    suspect->compared.count = ratios;
}

static void compare_cohorts(const struct lag_inquiry *inquiry, struct suspect *suspect,
                            const uint8_t *sides, bool only_where_slow)
{
    const uint32_t *cohort_of = inquiry->work->cohort_of;
    lag_indexes *spans = &suspect->spans;

    lag_sort(spans, compare_by_cohort, cohort_of);
    for (size_t start = 0, end = 0; start < spans->count; start = end) {
        while (end < spans->count && cohort_of[spans->items[end]] == cohort_of[spans->items[start]])
            end++;

        lag_time norm = norm_without(inquiry, &spans->items[start], end - start, sides);
        size_t wastes = suspect->wastes.count;
        size_t ratios = suspect->ratios.count;

        for (size_t i = start; i < end && norm > 0; i++)
            compare_span(inquiry->run, suspect, spans->items[i], norm);
        if (only_where_slow &&
            !are_mostly_slow(suspect->wastes.count - wastes, suspect->ratios.count - ratios))
            forget_from(suspect, wastes, ratios);
    }
}

/* Where each group of jobs runs a program of its own, a resource may be slow at only one. */
static void compare_all(const struct lag_inquiry *inquiry, struct suspect *suspect,
                        const uint8_t *sides)
{
    if (inquiry->run->lists_its_jobs)
        compare_cohorts(inquiry, suspect, sides, true);
    if (!suspect->wastes.count)
        compare_cohorts(inquiry, suspect, sides, false);
}

/* Amounts of data are comparable only within a cohort, so the worst span's stands for all. */
static struct lag_excess excess_of(const struct lag_inquiry *inquiry, uint32_t worst,
                                   const uint8_t *own)
{
    LAG_AUTO_FREE uint8_t *sides = lag_new_array(uint8_t, inquiry->run->spans.count);

    lag_for_each (member, &lag_cohort_of(inquiry->work, worst)->members)
        sides[*member] = own[*member] ?: LAG_SIDE_PEER;
    return lag_find_excess(inquiry->run, sides, 0.5);
}

/* Of all that succeeded in the span's cohort. */
static void explain_medians(const struct lag_inquiry *inquiry, struct lag_finding *finding,
                            uint32_t span)
{
    const struct lag_work *work = inquiry->work;
    const struct lag_cohort *cohort = lag_cohort_of(work, span);
    LAG_AUTO_VECTOR lag_samples own = {0};
    LAG_AUTO_VECTOR lag_samples others = {0};

    lag_for_each (member, &cohort->members) {
        lag_samples *side = work->resource_of[*member] == work->resource_of[span] ? &own : &others;

        if (work->run->spans.outcome[*member] == LAG_OUTCOME_OK)
            lag_push(side, lag_seconds(own_time(work->run, *member)));
    }
    if (own.count)
        lag_explain(finding, "In %s its median is %.2f s, against %.2f s elsewhere.",
                    lag_cohort_name(inquiry, cohort), lag_median(&own), lag_median(&others));
}

static void explain_pace(const struct lag_inquiry *inquiry, struct lag_finding *finding,
                         const struct suspect *suspect, const struct lag_waste *worst)
{
    const struct lag_run *run = inquiry->run;

    lag_explain(finding, "%zu of its %s were slow against their siblings elsewhere.",
                suspect->wastes.count,
                lag_say_amount(suspect->ratios.count, inquiry->work->noun).text);
    if (run->is_fed_serially)
        explain_medians(inquiry, finding, worst->span);
    else
        lag_explain(finding, "The slowest, %s, ran for %s against %s (median).",
                    run->spans.name[worst->span],
                    lag_say_duration(lag_span_duration(run, worst->span)).text,
                    lag_say_duration(worst->interval.start - run->spans.start[worst->span]).text);
    lag_cite(finding, run->spans.closing[worst->span]);
}

static void report(struct lag_inquiry *inquiry, struct suspect *suspect,
                   const struct lag_claim *claim, const uint8_t *sides)
{
    const struct lag_run *run = inquiry->run;
    const char *name = run->spans.name[suspect->resource];
    LAG_AUTO_FREE char *title = lag_resource_title(run, suspect->resource);
    const struct lag_waste *worst = lag_longest_of(run, &suspect->wastes);
    struct lag_excess excess = excess_of(inquiry, worst->span, sides);
    double ratio = lag_median(&suspect->ratios);
    struct lag_finding *finding;

    if (excess.largest)
        finding =
            lag_add_finding(inquiry, "skew", claim, "%s was given more data than its peers", title);
    else
        finding = lag_add_finding(inquiry, "slow resource", claim,
                                  "%s ran %s %.1f times slower than its peers", title,
                                  lag_say_plural(inquiry->work->noun).text, ratio);

    explain_pace(inquiry, finding, suspect, worst);
    if (excess.largest) {
        const struct lag_attribute_key *key = &run->attribute_keys.items[excess.largest->key];

        lag_explain(finding, "They handled %s each, the others %s.",
                    lag_say_attribute(key, excess.suspects).text,
                    lag_say_attribute(key, excess.peers).text);
        lag_cite(finding, excess.largest->place);
    } else if (!lag_explain_environment(inquiry, finding, worst->span)) {
        lag_explain(finding, "No amount of data in the logs explains it.");
    }

    lag_cite(finding, run->spans.opening[worst->span]);
    lag_cite(finding, run->spans.closing[suspect->wastes.items[0].span]);
    finding->subject = lag_duplicate(name);
    finding->cause =
        run->spans.kind[suspect->resource] == LAG_SPAN_HOST ? lag_duplicate(name) : NULL;
}

/* Guessed starts are right only on average, as a worker may run several things at once. */
static bool is_slow(const struct lag_run *run, const struct suspect *suspect)
{
    if (suspect->wastes.count < LEAST_COMPARED)
        return false;
    if (run->starts_guessed)
        return lag_mean(&suspect->ratios) >= LEAST_MEAN_RATIO &&
               lag_at_least(suspect->wastes.count, suspect->ratios.count, LEAST_SLOW_PERCENT / 2);
    return lag_at_least(suspect->wastes.count, suspect->ratios.count, LEAST_SLOW_PERCENT);
}

static void take_side(uint8_t *sides, const struct suspect *suspect, enum lag_side side)
{
    lag_for_each (span, &suspect->spans)
        sides[*span] = side;
}

static int compare_suspects(const void *a, const void *b, void *context)
{
    const struct suspect *left = a;
    const struct suspect *right = b;

    return LAG_COMPARE(right->wastes.count, left->wastes.count)
               ?: LAG_COMPARE(left->resource, right->resource);
}

/* One worker may go by a name and an address, or be all that runs on its host. */
static bool take_if_new(bool *reported, const struct suspect *suspect)
{
    size_t known = 0;

    lag_for_each (waste, &suspect->wastes) {
        known += reported[waste->span];
        reported[waste->span] = true;
    }
    return !lag_at_least(known, suspect->wastes.count, LEAST_SLOW_PERCENT);
}

void lag_detect_slow_resources(struct lag_inquiry *inquiry)
{
    LAG_AUTO_FREE uint8_t *sides = lag_new_array(uint8_t, inquiry->run->spans.count);
    LAG_AUTO_FREE bool *reported = lag_new_array(bool, inquiry->run->spans.count);
    LAG_AUTO_VECTOR suspects all = {0};

    gather(inquiry, &all);
    lag_for_each (suspect, &all) {
        take_side(sides, suspect, LAG_SIDE_SUSPECT);
        compare_all(inquiry, suspect, sides);
        take_side(sides, suspect, LAG_SIDE_NEITHER);
    }

    /* One slow resource must not pass for the healthy cover of another. */
    lag_for_each (suspect, &all) {
        if (is_slow(inquiry->run, suspect))
            lag_mark_explained(inquiry, &suspect->wastes);
    }

    lag_sort(&all, compare_suspects, NULL);
    lag_for_each (suspect, &all) {
        LAG_CLEANUP(lag_claim_deinit) struct lag_claim claim = {0};

        if (is_slow(inquiry->run, suspect) && take_if_new(reported, suspect))
            lag_claim_wastes(inquiry->ledger, &claim, &suspect->wastes, true);
        if (lag_is_worth_telling(inquiry, &claim)) {
            take_side(sides, suspect, LAG_SIDE_SUSPECT);
            if (!lag_report_overload(inquiry, suspect->resource, &suspect->compared,
                                     &suspect->ratios, &claim))
                report(inquiry, suspect, &claim, sides);
            take_side(sides, suspect, LAG_SIDE_NEITHER);
        }
        free(suspect->spans.items);
        free(suspect->wastes.items);
        free(suspect->ratios.items);
        free(suspect->compared.items);
    }
}
