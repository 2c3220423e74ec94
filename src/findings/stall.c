/*
 * Time in which no work ran. Before the first work and after the last it is a note. In between it
 * is a problem if work was due and the gap is far beyond the run's others; else the system was
 * idle.
 */
#include "findings/detector.h"

#include "analysis/dataflow/schedule.h"
#include "base/statistics.h"

enum {
    LEAST_RATIO_TO_OTHER_GAPS = 5,
    LEAST_GAPS_FOR_A_NORM = 4,
    PARTS_OF_A_GAP = 10,
};

static lag_time length_of(struct lag_interval interval)
{
    return interval.end - interval.start;
}

/* The silence that fills most of the interval and reaches least beyond it. */
static const struct lag_silence *telling_silence(const struct lag_run *run,
                                                 struct lag_interval interval)
{
    LAG_AUTO_FREE size_t *witnessed = lag_new_array(size_t, run->logs.count);
    const struct lag_silence *telling = NULL;
    double best = 0;

    lag_for_each (witness, &run->witnesses)
        witnessed[witness->log]++;

    /* A log that follows much of the work says more by its silence than a bystander does. */
    lag_for_each (silence, &run->silences) {
        struct lag_interval quiet = {silence->start, silence->end};
        double overlap = (double)lag_overlap(quiet, interval);
        double fit =
            overlap * overlap / (double)length_of(quiet) * (double)(witnessed[silence->log] + 1);

        if (fit > best) {
            telling = silence;
            best = fit;
        }
    }
    return telling;
}

static void explain_gap(struct lag_inquiry *inquiry, struct lag_finding *finding,
                        struct lag_interval gap)
{
    const struct lag_run *run = inquiry->run;
    const struct lag_silence *silence = telling_silence(run, gap);

    if (silence) {
        lag_time overlap = lag_overlap((struct lag_interval){silence->start, silence->end}, gap);

        lag_explain(finding, "%s wrote nothing for %s of that time.",
                    run->logs.items[silence->log].name, lag_say_duration(overlap).text);
        lag_cite(finding, silence->before);
        lag_cite(finding, silence->after);
    }
}

/* The work that starts first at or after the time, or else the work that ends last. */
static uint32_t work_next_to(const struct lag_inquiry *inquiry, lag_time time)
{
    const struct lag_spans *spans = &inquiry->run->spans;
    uint32_t next = LAG_NONE;
    uint32_t last = LAG_NONE;

    for (uint32_t span = 0; span < spans->count; span++) {
        if (inquiry->work->cohort_of[span] == LAG_NONE)
            continue;
        if (spans->start[span] >= time &&
            (next == LAG_NONE || spans->start[span] < spans->start[next]))
            next = span;
        if (last == LAG_NONE || spans->end[span] > spans->end[last])
            last = span;
    }
    return next == LAG_NONE ? last : next;
}

static void note_edge(struct lag_inquiry *inquiry, struct lag_interval edge, bool at_start)
{
    LAG_CLEANUP(lag_claim_deinit) struct lag_claim claim = {0};
    const struct lag_spans *spans = &inquiry->run->spans;

    lag_claim_share(inquiry->ledger, &claim, edge, length_of(edge));
    if (!lag_is_worth_telling(inquiry, &claim))
        return;

    struct lag_finding *finding =
        lag_add_finding(inquiry, at_start ? "start-up" : "wind-down", &claim, "%s passed %s %s",
                        lag_say_duration(length_of(edge)).text,
                        at_start ? "before the first" : "after the last", inquiry->work->noun);
    uint32_t neighbour = work_next_to(inquiry, at_start ? edge.end : LAG_END_OF_TIME);

    lag_mark_ordinary(finding);
    explain_gap(inquiry, finding, edge);
    lag_cite(finding, at_start ? spans->opening[neighbour] : spans->closing[neighbour]);
}

/* Stated work is due from the start of its container, or the end of its last try. */
static lag_time due_from(const struct lag_work *work, uint32_t span)
{
    const struct lag_spans *spans = &work->run->spans;
    uint32_t container = spans->parent[span];
    uint32_t before = work->previous_try[span];

    if (container >= work->run->stated.count)
        return spans->ready[span];
    return LAG_MAX(spans->start[container], before == LAG_NONE ? LAG_NO_TIME : spans->end[before]);
}

static size_t count_waiting(const struct lag_inquiry *inquiry, struct lag_interval gap)
{
    const struct lag_spans *spans = &inquiry->run->spans;
    size_t count = 0;

    for (uint32_t span = 0; span < spans->count; span++) {
        if (inquiry->work->cohort_of[span] == LAG_NONE)
            continue;

        struct lag_interval wait = {due_from(inquiry->work, span), spans->start[span]};
        count += lag_overlap(wait, gap) > length_of(gap) / 2;
    }
    return count;
}

/* While work waits to start or a container is open. A run with an id is one job throughout. */
static void find_when_work_is_due(const struct lag_run *run, lag_intervals *due)
{
    const struct lag_spans *spans = &run->spans;

    if (run->has_id)
        lag_intervals_add(due, run->start, run->end);
    for (uint32_t span = 0; span < spans->count && !run->has_id; span++) {
        if (spans->ready[span] != LAG_NO_TIME && spans->kind[span] == LAG_SPAN_WORK)
            lag_intervals_add(due, spans->ready[span], spans->start[span]);
        if (spans->ready[span] != LAG_NO_TIME && spans->kind[span] == LAG_SPAN_GROUP)
            lag_intervals_add(due, spans->ready[span], spans->end[span]);
    }
    lag_intervals_tidy(due);
}

static bool is_stall(const struct lag_inquiry *inquiry, struct lag_interval gap, lag_time usual,
                     const lag_intervals *due)
{
    if (length_of(gap) < inquiry->least_loss || length_of(gap) / LEAST_RATIO_TO_OTHER_GAPS < usual)
        return false;
    return lag_intervals_within(due, gap) > length_of(gap) / 2;
}

static lag_time usual_gap(const lag_intervals *gaps)
{
    LAG_AUTO_VECTOR lag_samples lengths = {0};

    lag_for_each (gap, gaps)
        lag_push(&lengths, (double)length_of(*gap));
    return lengths.count >= LEAST_GAPS_FOR_A_NORM ? (lag_time)lag_median(&lengths) : 0;
}

static void explain_undue_time(const struct lag_inquiry *inquiry, struct lag_finding *finding,
                               struct lag_interval gap, uint32_t next)
{
    lag_time undue =
        lag_overlap(gap, (struct lag_interval){gap.start, due_from(inquiry->work, next)});

    if (undue > length_of(gap) / PARTS_OF_A_GAP)
        lag_explain(finding, "For the first %s the %s had submitted none.",
                    lag_say_duration(undue).text, lag_coordinator_name(inquiry->run));
}

static void report_stall(struct lag_inquiry *inquiry, const struct lag_claim *claim)
{
    const struct lag_run *run = inquiry->run;
    struct lag_interval longest = {0};

    lag_for_each (gap, &claim->time) {
        if (length_of(*gap) > length_of(longest))
            longest = *gap;
    }

    struct lag_finding *finding = lag_add_finding(
        inquiry, "stall", claim, "No %s ran for %s from %s", inquiry->work->noun,
        lag_say_duration(length_of(longest)).text, lag_say_time_of_day(longest.start).text);
    size_t waiting = count_waiting(inquiry, longest);
    uint32_t next = work_next_to(inquiry, longest.end);

    if (claim->time.count > 1)
        lag_explain(finding, "That was the longest of %zu stalls.", claim->time.count);
    if (waiting)
        lag_explain(finding, "%s %s waiting to start.",
                    lag_say_amount(waiting, inquiry->work->noun).text,
                    waiting > 1 ? "were" : "was");
    if (run->stated.count)
        explain_undue_time(inquiry, finding, longest, next);
    explain_gap(inquiry, finding, longest);
    lag_explain(finding, "Work went on with %s.", run->spans.name[next]);
    lag_mention_complaints(inquiry, finding, longest);
    lag_cite(finding, run->spans.opening[next]);
    finding->subject = lag_duplicate(run->spans.name[next]);
}

static void find_stalls(struct lag_inquiry *inquiry)
{
    const struct lag_work *work = inquiry->work;
    LAG_CLEANUP(lag_claim_deinit) struct lag_claim claim = {0};
    LAG_AUTO_VECTOR lag_intervals gaps = {0};
    LAG_AUTO_VECTOR lag_intervals due = {0};

    find_when_work_is_due(inquiry->run, &due);
    lag_intervals_add(&gaps, work->first_start, work->last_end);
    lag_intervals_subtract(&gaps, &work->busy);

    lag_time usual = usual_gap(&gaps);
    lag_intervals_subtract(&gaps, &inquiry->ledger->charged);
    lag_intervals_drop_up_to(&gaps, inquiry->run->tick * 2);
    lag_for_each (gap, &gaps) {
        if (is_stall(inquiry, *gap, usual, &due))
            lag_intervals_add(&claim.time, gap->start, gap->end);
    }

    if (claim.time.count)
        report_stall(inquiry, &claim);
}

void lag_detect_stalls(struct lag_inquiry *inquiry)
{
    const struct lag_run *run = inquiry->run;
    const struct lag_work *work = inquiry->work;

    if (!work->noun)
        return;

    find_stalls(inquiry);
    note_edge(inquiry, (struct lag_interval){run->start, work->first_start}, true);
    note_edge(inquiry, (struct lag_interval){work->last_end, run->end}, false);
}
