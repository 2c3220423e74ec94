/*
 * Work that starts and is never heard of again, while its siblings finish and the logs go on. If
 * that is common, or starts are missing too, lines are missing, and nothing is said.
 */
#include "findings/detector.h"

enum {
    LEAST_FINISHED = 4,
    LEAST_MEDIANS = 10,
    FINISHED_FOR_EACH = 4,
    MOST_UNFINISHED = 3,
};

static bool is_overdue(const struct lag_inquiry *inquiry, const struct lag_cohort *cohort,
                       uint32_t span)
{
    const struct lag_run *run = inquiry->run;
    lag_time waited = run->end - run->spans.start[span];

    if (run->spans.outcome[span] || inquiry->ledger->explained[span] ||
        inquiry->work->next_try[span] != LAG_NONE)
        return false;
    if (inquiry->work->previous_try[span] != LAG_NONE &&
        inquiry->work->useful[inquiry->work->previous_try[span]])
        return false;
    return waited >= inquiry->least_loss && waited / LEAST_MEDIANS > cohort->median;
}

/* While other work still ends, nothing shows that anything waits for this. */
static void report(struct lag_inquiry *inquiry, const struct lag_cohort *cohort,
                   const lag_indexes *overdue)
{
    const struct lag_run *run = inquiry->run;
    uint32_t first = overdue->items[0];
    struct lag_interval wait = {
        LAG_MAX(inquiry->work->last_end, run->spans.start[first] + cohort->median), run->end};
    LAG_CLEANUP(lag_claim_deinit) struct lag_claim claim = {0};

    lag_claim_share(inquiry->ledger, &claim, wait, wait.end - wait.start);

    struct lag_finding *finding =
        lag_add_finding(inquiry, "unfinished", &claim, "%s never finished",
                        lag_say_amount(overdue->count, inquiry->work->noun).text);

    lag_explain(finding,
                "%s started at %s, and the logs go on for %s with no word of its end. Its siblings "
                "took %s (median).",
                run->spans.name[first], lag_say_time_of_day(run->spans.start[first]).text,
                lag_say_duration(run->end - run->spans.start[first]).text,
                lag_say_duration(cohort->median).text);
    lag_for_each (span, overdue)
        lag_cite(finding, run->spans.closing[*span]);
    finding->inferred = lag_duplicate("A lost line looks the same.");
    finding->subject = lag_duplicate(run->spans.name[first]);
}

static void examine(struct lag_inquiry *inquiry, const struct lag_cohort *cohort)
{
    LAG_AUTO_VECTOR lag_indexes overdue = {0};

    lag_for_each (member, &cohort->members) {
        if (is_overdue(inquiry, cohort, *member))
            lag_push(&overdue, *member);
    }
    if (overdue.count && overdue.count <= MOST_UNFINISHED &&
        overdue.count * FINISHED_FOR_EACH <= cohort->finished)
        report(inquiry, cohort, &overdue);
}

void lag_detect_unfinished_work(struct lag_inquiry *inquiry)
{
    lag_for_each (cohort, &inquiry->work->cohorts) {
        bool is_over =
            cohort->container != LAG_NONE && inquiry->run->spans.outcome[cohort->container];

        if (cohort->finished >= LEAST_FINISHED && !is_over && !inquiry->run->lines_missing)
            examine(inquiry, cohort);
    }
}
