/* Work that took far longer than its siblings, and the measurement that explains it. */
#include "findings/detector.h"

#include <math.h>

#include "analysis/excess.h"
#include "base/statistics.h"

enum {
    LEAST_FINISHED = 4,
    LEAST_FOR_A_TAIL = 30,
    LEAST_RATIO = 2,
    LEAST_OTHERS_ON_RESOURCE = 2,
};

#define LEAST_RATIO_TO_QUARTILE 1.5
#define NORMAL_RATIO 1.5
#define SIGMAS_TO_QUARTILE 0.6745
#define SIGMAS_OF_MARGIN 1.0

/*
 * The longest that chance would give if the durations were log-normal with the spread they show.
 * Among many siblings with a wide spread, several times the median is ordinary.
 */
static double longest_by_chance(const struct lag_cohort *cohort)
{
    if (cohort->finished < LEAST_FOR_A_TAIL || cohort->median <= 0)
        return 0;

    double sigma =
        log((double)cohort->upper_quartile / (double)cohort->median) / SIGMAS_TO_QUARTILE;
    return (double)cohort->median *
           exp(sigma * (sqrt(2 * log((double)cohort->finished)) + SIGMAS_OF_MARGIN));
}

static bool straggles(const struct lag_inquiry *inquiry, const struct lag_cohort *cohort,
                      uint32_t span)
{
    lag_time duration = lag_span_duration(inquiry->run, span);

    if (inquiry->ledger->explained[span] || inquiry->run->spans.outcome[span] == LAG_OUTCOME_FAILED)
        return false;

    /* Where a quarter of the siblings are as slow, that is the nature of the work. */
    return duration > lag_medians(cohort, LEAST_RATIO) && duration >= cohort->median + LAG_SECOND &&
           (double)duration > (double)cohort->upper_quartile * LEAST_RATIO_TO_QUARTILE;
}

static void explain_by_data(const struct lag_inquiry *inquiry, struct lag_finding *finding,
                            const struct lag_cohort *cohort, uint32_t worst)
{
    const struct lag_run *run = inquiry->run;
    LAG_AUTO_FREE uint8_t *sides = lag_new_array(uint8_t, run->spans.count);

    lag_for_each (member, &cohort->members)
        sides[*member] = inquiry->ledger->explained[*member] ? LAG_SIDE_NEITHER : LAG_SIDE_PEER;
    sides[worst] = LAG_SIDE_SUSPECT;

    struct lag_excess excess = lag_find_excess(run, sides, 1);
    if (!excess.largest)
        return;

    const struct lag_attribute_key *key = &run->attribute_keys.items[excess.largest->key];
    lag_explain(finding, "%s more data: %s against at most %s.",
                excess.largest->guessed ? "Probably" : "It had",
                lag_say_attribute(key, excess.suspects).text,
                lag_say_attribute(key, excess.peers).text);
    lag_cite(finding, excess.largest->place);
    if (excess.largest->guessed)
        finding->inferred =
            lag_duplicate("The line with that amount has no id, and was matched by position.");
}

static void explain_resource(const struct lag_inquiry *inquiry, struct lag_finding *finding,
                             const struct lag_cohort *cohort, uint32_t worst)
{
    const struct lag_run *run = inquiry->run;
    uint32_t resource = inquiry->work->resource_of[worst];
    LAG_AUTO_VECTOR lag_samples others = {0};

    if (resource == LAG_NONE)
        return;

    lag_for_each (member, &cohort->members) {
        if (*member != worst && inquiry->work->resource_of[*member] == resource &&
            run->spans.outcome[*member] == LAG_OUTCOME_OK)
            lag_push(&others, (double)lag_span_duration(run, *member));
    }

    bool is_normal = others.count >= LEAST_OTHERS_ON_RESOURCE &&
                     lag_median(&others) <= (double)cohort->median * NORMAL_RATIO;
    lag_explain(finding, "It ran on %s%s.", run->spans.name[resource],
                is_normal ? ", which was otherwise normal" : "");
}

static const char *verb_for(enum lag_outcome outcome)
{
    if (outcome == LAG_OUTCOME_CANCELLED)
        return "was called off after";
    return outcome == LAG_OUTCOME_OK ? "took" : "was still unfinished after";
}

static void report(struct lag_inquiry *inquiry, const struct lag_cohort *cohort,
                   const lag_wastes *wastes, const struct lag_claim *claim)
{
    const struct lag_run *run = inquiry->run;
    uint32_t worst = lag_longest_of(run, wastes)->span;
    const char *name = run->spans.name[worst];
    struct lag_finding *finding;

    if (wastes->count == 1)
        finding = lag_add_finding(inquiry, "straggler", claim, "One %s held up %s",
                                  inquiry->work->noun, lag_cohort_name(inquiry, cohort));
    else
        finding = lag_add_finding(inquiry, "straggler", claim, "%s held up %s",
                                  lag_say_amount(wastes->count, inquiry->work->noun).text,
                                  lag_cohort_name(inquiry, cohort));

    lag_explain(finding, "%s %s %s, its %s %s (median).", name, verb_for(run->spans.outcome[worst]),
                lag_say_duration(lag_span_duration(run, worst)).text,
                lag_say_amount(cohort->members.count - 1, "sibling").text,
                lag_say_duration(cohort->median).text);
    lag_cite(finding, run->spans.closing[worst]);
    lag_mark_explained(inquiry, wastes);
    explain_by_data(inquiry, finding, cohort, worst);
    explain_resource(inquiry, finding, cohort, worst);

    if (finding->evidence.count == 1)
        lag_cite(finding, run->spans.opening[worst]);
    lag_for_each (waste, wastes)
        lag_cite(finding, run->spans.closing[waste->span]);
    finding->subject = lag_duplicate(name);
}

static void examine(struct lag_inquiry *inquiry, const struct lag_cohort *cohort)
{
    const struct lag_spans *spans = &inquiry->run->spans;
    LAG_CLEANUP(lag_claim_deinit) struct lag_claim claim = {0};
    LAG_AUTO_VECTOR lag_wastes wastes = {0};
    double by_chance = longest_by_chance(cohort);

    lag_for_each (member, &cohort->members) {
        if ((double)lag_span_duration(inquiry->run, *member) > by_chance &&
            straggles(inquiry, cohort, *member))
            lag_push(&wastes,
                     (struct lag_waste){
                         *member, {spans->start[*member] + cohort->median, spans->end[*member]}});
    }

    lag_claim_wastes(inquiry->ledger, &claim, &wastes, true);
    if (wastes.count && lag_is_worth_telling(inquiry, &claim))
        report(inquiry, cohort, &wastes, &claim);
}

void lag_detect_stragglers(struct lag_inquiry *inquiry)
{
    lag_for_each (cohort, &inquiry->work->cohorts) {
        if (cohort->finished >= LEAST_FINISHED)
            examine(inquiry, cohort);
    }
}
