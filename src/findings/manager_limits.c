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

/* "pack (13 s)", or "the tasks from 10:00:05 (13 s)". To be freed. */
static char *name_phase(const struct lag_capacity *phase)
{
    LAG_AUTO_FREE char *name =
        phase->categories.count
            ? lag_name_categories(phase)
            : lag_format("the tasks from %s", lag_say_time_of_day(phase->start).text);

    return lag_format("%s (%s)", name, lag_say_duration(phase->end - phase->start).text);
}

static void fill_in(struct lag_finding *finding, const struct lag_capacity *phase)
{
    LAG_AUTO_FREE char *detail = lag_describe_bound(phase);

    lag_explain(finding, "%s", detail);
    lag_cite(finding, phase->example);
    finding->start = phase->start;
    finding->end = phase->end;
    finding->command = phase->categories.count ? "capacity" : "capacity --window 10s";
    if (phase->is_rough)
        finding->inferred = lag_duplicate("The tasks' times include waiting for the manager.");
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

    LAG_AUTO_FREE char *name = name_phase(phase);
    fill_in(lag_add_finding(inquiry, "busy manager", &claim, "The manager held up %s", name),
            phase);
    explain_tasks(inquiry, phase);
}

/* Nothing went wrong, so no time is lost, and it is a note. */
static void report_few_workers(struct lag_inquiry *inquiry, const struct lag_capacity *phase)
{
    if (!(fmin(phase->low, phase->demand) >= phase->slots * LEAST_GROWTH) || isinf(phase->low) ||
        phase->end - phase->start < inquiry->least_alarming_loss * LEAST_GROWTH)
        return;

    LAG_AUTO_FREE char *name = name_phase(phase);
    fill_in(lag_add_finding(inquiry, "few workers", &(struct lag_claim){0},
                            "More workers would speed up %s", name),
            phase);
}

void lag_examine_manager(struct lag_inquiry *inquiry, const struct lag_manager *manager)
{
    LAG_CLEANUP(lag_capacities_deinit) lag_capacities phases = {0};

    lag_measure_phases(manager, &(struct lag_capacity_options){LAG_DEFAULT_ALPHA}, &phases);
    lag_for_each (phase, &phases) {
        if (phase->tasks < LEAST_TASKS)
            continue;
        if (phase->bound == LAG_BOUND_BY_MANAGER)
            report_busy_manager(inquiry, phase);
        else if (phase->bound == LAG_BOUND_BY_WORKERS)
            report_few_workers(inquiry, phase);
    }
}

void lag_detect_manager_limits(struct lag_inquiry *inquiry)
{
    LAG_CLEANUP(lag_manager_deinit) struct lag_manager manager;

    if (lag_manager_of_run(inquiry->run, &manager))
        lag_examine_manager(inquiry, &manager);
}
