/*
 * A manager that cannot keep its workers busy, and the converse: workers that are all busy under a
 * manager that could feed many more.
 */
#include <math.h>

#include "analysis/capacity/capacity.h"
#include "findings/detector.h"

enum {
    LEAST_TASKS = 10,
    /* A capacity is not known well enough to promise less. */
    LEAST_GROWTH = 2,
};

static struct lag_finding *add(struct lag_inquiry *inquiry, const char *kind,
                               const struct lag_capacity *phase, const struct lag_claim *claim,
                               const char *verdict)
{
    LAG_AUTO_FREE char *name = lag_name_categories(phase);
    LAG_AUTO_FREE char *detail = lag_describe_bound(phase);
    struct lag_finding *finding = lag_add_finding(inquiry, kind, claim, "%s %s (%s)", verdict, name,
                                                  lag_say_duration(phase->end - phase->start).text);

    lag_explain(finding, "%s", detail);
    lag_cite(finding, phase->example);
    finding->start = phase->start;
    finding->end = phase->end;
    if (phase->is_rough)
        finding->inferred = lag_duplicate("The tasks' times include waiting for the manager.");
    finding->command = "capacity";
    return finding;
}

/* They were slow to come and go because they waited for the manager. */
static void explain_tasks(struct lag_inquiry *inquiry, const struct lag_capacity *phase)
{
    const struct lag_spans *spans = &inquiry->run->spans;

    for (uint32_t span = 0; span < spans->count; span++) {
        if (spans->kind[span] == LAG_SPAN_WORK && spans->start[span] >= phase->start &&
            spans->end[span] <= phase->end)
            inquiry->ledger->explained[span] = true;
    }
}

/* The loss is against slots that never wait for the manager. */
static void report_busy_manager(struct lag_inquiry *inquiry, const struct lag_capacity *phase)
{
    LAG_CLEANUP(lag_claim_deinit) struct lag_claim claim = {0};
    double length = (double)(phase->end - phase->start);
    double needed =
        phase->tasks * (phase->execution + phase->transfer) / fmin(phase->slots, phase->demand);

    if (!(needed < length))
        return;
    lag_claim_share(inquiry->ledger, &claim, (struct lag_interval){phase->start, phase->end},
                    (lag_time)(length - needed));
    if (!lag_is_worth_telling(inquiry, &claim))
        return;

    add(inquiry, "busy manager", phase, &claim, "The manager held up");
    explain_tasks(inquiry, phase);
}

/* Nothing went wrong, so no time is lost, and it is a note. */
static void report_few_workers(struct lag_inquiry *inquiry, const struct lag_capacity *phase)
{
    if (fmin(phase->low, phase->demand) >= phase->slots * LEAST_GROWTH &&
        phase->end - phase->start >= inquiry->least_alarming_loss * LEAST_GROWTH)
        add(inquiry, "few workers", phase, &(struct lag_claim){0}, "More workers would speed up");
}

void lag_detect_manager_limits(struct lag_inquiry *inquiry)
{
    LAG_CLEANUP(lag_manager_deinit) struct lag_manager manager;
    LAG_CLEANUP(lag_capacities_deinit) lag_capacities phases = {0};

    if (!lag_manager_of_run(inquiry->run, &manager))
        return;

    lag_measure_phases(&manager, &(struct lag_capacity_options){LAG_DEFAULT_ALPHA}, &phases);
    lag_for_each (phase, &phases) {
        if (phase->tasks < LEAST_TASKS)
            continue;
        if (phase->bound == LAG_BOUND_BY_MANAGER)
            report_busy_manager(inquiry, phase);
        else if (phase->bound == LAG_BOUND_BY_WORKERS)
            report_few_workers(inquiry, phase);
    }
}
