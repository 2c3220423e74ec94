/* Workers that went without taking leave, and the work that went with them. */
#include "analysis/supply.h"
#include "findings/traits/traits.h"

struct losses {
    struct lag_name_list names;
    const struct lag_trait *first;
    lag_indexes tries;
    size_t never_redone;
};

static void find_losses(const struct lag_inquiry *inquiry, struct losses *ret)
{
    const struct lag_spans *spans = &inquiry->run->spans;

    lag_for_each (trait, &inquiry->run->traits) {
        if (trait->kind != LAG_TRAIT_LOSS)
            continue;

        if (spans->kind[trait->span] == LAG_SPAN_WORK) {
            lag_push(&ret->tries, trait->span);
            ret->never_redone += inquiry->work->next_try[trait->span] == LAG_NONE;
            continue;
        }
        lag_list_name(&ret->names, spans->name[trait->span]);
        if (!ret->first || spans->end[trait->span] < spans->end[ret->first->span])
            ret->first = trait;
    }
}

/* Until they are made up for, or no work is left to start, the missing slots cost their share. */
static void claim_missing_slots(const struct lag_inquiry *inquiry, uint32_t first,
                                struct lag_claim *claim)
{
    LAG_AUTO_VECTOR lag_supply_curve curve = {0};
    struct lag_interval since = {inquiry->run->spans.end[first], inquiry->run->spans.end[first]};
    uint64_t before = 0;
    double lost = 0;

    lag_for_each (cohort, &inquiry->work->cohorts)
        since.end = LAG_MAX(since.end, cohort->last_start);
    lag_trace_supply(inquiry->run, &curve);
    lag_for_each (supply, &curve) {
        if (supply->interval.start < since.start)
            before = supply->slots;
        else if (supply->slots < before)
            lost += (double)lag_overlap(supply->interval, since) *
                    (1 - (double)supply->slots / (double)before);
    }
    if (lost > 0)
        lag_claim_share(inquiry->ledger, claim, since, (lag_time)lost);
}

static char *title_of(const struct lag_inquiry *inquiry, const struct losses *losses)
{
    const struct lag_run *run = inquiry->run;
    uint32_t first = losses->first->span;
    lag_buffer title = {0};

    if (losses->names.count == 1)
        lag_append_format(&title, "%s was lost at %s", run->spans.name[first],
                          lag_say_time_of_day(run->spans.end[first]).text);
    else
        lag_append_format(&title, "%s were lost",
                          lag_say_amount(losses->names.count, lag_span_type_name(run, first)).text);
    if (losses->tries.count)
        lag_append_format(&title, ", with %s under way",
                          lag_say_amount(losses->tries.count, inquiry->work->noun).text);
    return lag_buffer_take(&title);
}

static void report(struct lag_inquiry *inquiry, const struct losses *losses)
{
    const struct lag_run *run = inquiry->run;
    const char *first = run->spans.name[losses->first->span];
    LAG_CLEANUP(lag_claim_deinit) struct lag_claim claim = {0};
    LAG_AUTO_FREE char *title = title_of(inquiry, losses);
    LAG_AUTO_FREE char *names = lag_say_names(&losses->names);

    lag_claim_tries(inquiry, &losses->tries, &claim);
    claim_missing_slots(inquiry, losses->first->span, &claim);

    struct lag_finding *finding = lag_add_finding(inquiry, "lost worker", &claim, "%s", title);
    if (losses->tries.count)
        finding->severity = losses->never_redone ? LAG_SEVERITY_FAILURE : LAG_SEVERITY_PROBLEM;

    if (losses->names.count > 1)
        lag_explain(finding, "They are %s.", names);
    lag_explain(finding, "%s is gone after %s: %s.", first,
                lag_say_duration(lag_span_duration(run, losses->first->span)).text,
                losses->first->name);
    if (losses->never_redone)
        lag_explain(finding, "%s never ran again.",
                    lag_say_amount(losses->never_redone, inquiry->work->noun).text);
    else if (losses->tries.count)
        lag_explain(finding, "That work was started again.");

    lag_cite_trait(finding, run, losses->first);
    lag_for_each (try, &losses->tries)
        lag_cite(finding, lag_span_place(run, *try));
    finding->subject = lag_duplicate(first);
}

void lag_detect_lost_resources(struct lag_inquiry *inquiry)
{
    struct losses losses = {0};

    find_losses(inquiry, &losses);
    if (losses.first)
        report(inquiry, &losses);
    free(losses.tries.items);
}
