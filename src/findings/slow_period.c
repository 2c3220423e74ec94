/* For a while most work was slow, everywhere or on one resource. */
#include "findings/detector.h"

#include "analysis/periods.h"

/* The periods of several kinds of work that overlap. */
struct episode {
    const struct lag_period *largest;
    struct lag_interval interval;
    lag_wastes wastes;
    size_t kinds;
};

static int compare_periods(const void *a, const void *b, void *context)
{
    const struct lag_period *left = a;
    const struct lag_period *right = b;
    int order = LAG_COMPARE(left->resource, right->resource);

    order = order ?: LAG_COMPARE(left->interval.start, right->interval.start);
    return order ?: LAG_COMPARE(left->usual, right->usual);
}

static struct lag_finding *add_finding(struct lag_inquiry *inquiry, const struct episode *episode,
                                       const struct lag_claim *claim)
{
    const struct lag_period *period = episode->largest;
    bool is_local = period->resource != LAG_NONE;
    LAG_AUTO_FREE char *place =
        is_local ? lag_resource_title(inquiry->run, period->resource) : lag_duplicate("");
    lag_time norm = period->norm ?: LAG_MAX(inquiry->run->tick, 1);

    return lag_add_finding(
        inquiry, "slow period", claim, "From %s to %s, %s%s%s took %.1f times as long",
        lag_say_time_of_day(episode->interval.start).text,
        lag_say_time_of_day(episode->interval.end).text, lag_say_plural(inquiry->work->noun).text,
        is_local ? " on " : "", place, (double)period->median / (double)norm);
}

static void report(struct lag_inquiry *inquiry, const struct episode *episode,
                   const struct lag_claim *claim)
{
    const struct lag_run *run = inquiry->run;
    const struct lag_period *period = episode->largest;
    uint32_t worst = lag_longest_of(run, &episode->wastes)->span;
    struct lag_finding *finding = add_finding(inquiry, episode, claim);

    lag_explain(finding, "%s of one kind took %s then, and %s at other times (medians).",
                lag_say_amount(period->count, inquiry->work->noun).text,
                lag_say_duration(period->median).text, lag_say_duration(period->norm).text);
    if (episode->kinds > 1)
        lag_explain(finding, "%s slowed with them.",
                    lag_say_amount(episode->kinds - 1, "other kind").text);
    lag_explain(finding, "The slowest, %s, took %s.", run->spans.name[worst],
                lag_say_duration(lag_span_duration(run, worst)).text);

    lag_cite(finding, run->spans.closing[worst]);
    if (!lag_mention_complaints(inquiry, finding, episode->interval))
        lag_explain(finding, "Look at what changed as it began, such as the load or a service "
                             "that they call.");
    lag_cite(finding, run->spans.closing[period->usual]);
    lag_mark_explained(inquiry, &episode->wastes);
    finding->subject = lag_duplicate(run->spans.name[worst]);
}

static void join(struct episode *episode, const struct lag_period *period)
{
    if (period->count > episode->largest->count)
        episode->largest = period;
    episode->interval.end = LAG_MAX(episode->interval.end, period->interval.end);
    episode->kinds++;
    lag_for_each (waste, &period->wastes)
        lag_push(&episode->wastes, *waste);
}

static void judge(struct lag_inquiry *inquiry, bool by_resource)
{
    LAG_CLEANUP(lag_periods_deinit) lag_periods periods = {0};

    lag_find_slow_periods(inquiry->ledger, by_resource, &periods);
    lag_sort(&periods, compare_periods, NULL);

    for (size_t at = 0; at < periods.count;) {
        const struct lag_period *first = &periods.items[at];
        struct episode episode = {first, first->interval};
        LAG_CLEANUP(lag_claim_deinit) struct lag_claim claim = {0};

        while (at < periods.count && periods.items[at].resource == first->resource &&
               periods.items[at].interval.start <= episode.interval.end)
            join(&episode, &periods.items[at++]);

        lag_claim_wastes(inquiry->ledger, &claim, &episode.wastes, true);
        if (lag_is_worth_telling(inquiry, &claim))
            report(inquiry, &episode, &claim);
        free(episode.wastes.items);
    }
}

void lag_detect_slow_periods(struct lag_inquiry *inquiry)
{
    if (inquiry->run->starts_guessed)
        return;
    judge(inquiry, false);
    judge(inquiry, true);
}
