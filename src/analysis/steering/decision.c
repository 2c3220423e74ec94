/* One decision: from the spans that stand out to leads, and from those to what is on next. */
#include "analysis/critical_path.h"
#include "analysis/steering/steering.h"
#include "analysis/variance.h"

enum {
    LEAST_DEFAULT_ON = 12,
    PARTS_OF_THE_SWITCHES = 20,
    MOST_STRETCHES_KEPT = 2,
    /* Of the number of requests in a round. */
    GROWTH_FOR_ANOTHER_TEST = 2,
};

/* Of a lead's variance to that at its verdict. So much more is a new problem in the same place. */
#define GROWTH_OF_A_NEW_PROBLEM 4.0

struct decision {
    struct lag_steering *steering;
    const struct lag_paths *paths;
    const uint32_t *switch_of;
    bool *will_be_on; /* by switch */
    size_t room;
    size_t budget;
    uint64_t spans; /* of the profile's, that those make */
};

static bool fits(const struct decision *decision, uint32_t own)
{
    const struct lag_steering *steering = decision->steering;
    double rate =
        lag_rate_of(&steering->space, decision->spans + steering->space.switches.items[own].count);

    return decision->room && (steering->rules.most_rate <= 0 || rate <= steering->rules.most_rate);
}

/* Returns whether it will be recorded. */
static bool keep_on(struct decision *decision, uint32_t own)
{
    if (own == LAG_NONE || decision->will_be_on[own] ||
        decision->steering->space.switches.items[own].is_skeleton)
        return true;
    if (!fits(decision, own))
        return false;
    decision->will_be_on[own] = true;
    decision->spans += decision->steering->space.switches.items[own].count;
    decision->room--;
    return true;
}

/* Spreads what the budget allows evenly over the candidates, so that they part the stretch. Returns
 * how many it took. */
static size_t probe(struct decision *decision, struct lag_lead *lead, lag_indexes *candidates)
{
    struct lag_steering *steering = decision->steering;
    size_t count = 0;
    size_t taken = 0;

    lag_for_each (own, candidates) {
        if (fits(decision, *own))
            candidates->items[count++] = *own;
    }

    size_t wanted = LAG_MIN(LAG_MIN(decision->budget, decision->room), count);
    for (size_t i = 0; i < wanted; i++) {
        uint32_t own = candidates->items[(i + 1) * (count + 1) / (wanted + 1) - 1];

        if (!keep_on(decision, own))
            continue;
        taken++;
        lag_push(&lead->tried, own);
        *lag_map_at(&steering->prober_of, lag_pair(lead->request, own), 0) =
            (uint32_t)(lead - steering->leads.items);
    }
    decision->budget -= taken;
    return taken;
}

/* The baseline to compare with: any span that is off, wherever it lies. */
static void draw_at_random(const struct decision *decision, lag_indexes *ret)
{
    const struct lag_steering *steering = decision->steering;
    LAG_AUTO_VECTOR lag_indexes untried = {0};

    ret->count = 0;
    for (uint32_t i = 0; i < steering->space.switches.count; i++) {
        if (!steering->space.switches.items[i].is_skeleton &&
            !steering->space.switches.items[i].was_tried && !decision->will_be_on[i])
            lag_push(&untried, i);
    }
    while (untried.count && ret->count < steering->rules.budget) {
        uint32_t *drawn = &untried.items[lag_mix(lag_pair((uint32_t)steering->rounds.count,
                                                          (uint32_t)untried.count)) %
                                         untried.count];

        lag_push(ret, *drawn);
        *drawn = untried.items[--untried.count];
    }
}

static struct lag_lead *find_lead(struct decision *decision, const struct lag_suspicion *suspicion)
{
    struct lag_steering *steering = decision->steering;
    const uint32_t *operations = decision->paths->run->spans.operation;
    uint32_t request =
        decision->switch_of
            [operations[decision->paths->paths.items[suspicion->type->paths.items[0]].root]];
    uint32_t span = decision->switch_of[operations[suspicion->operation->example]];

    lag_for_each (lead, &steering->leads) {
        if (lead->request == request && lead->span == span)
            return lead;
    }
    lag_push(
        &steering->leads,
        (struct lag_lead){request, span, lag_map_get(&steering->prober_of, lag_pair(request, span)),
                          .first_round = (uint32_t)steering->rounds.count, .holder = LAG_NONE});
    return &lag_last(&steering->leads);
}

static void update_figures(const struct decision *decision, const struct lag_suspicion *suspicion,
                           struct lag_lead *lead)
{
    const struct lag_request_type *type = suspicion->type;

    lead->is_for_slow_path = suspicion->is_for_slow_path;
    lead->requests = type->paths.count;
    lead->mean = type->mean;
    lead->variation = type->deviation / (double)LAG_MAX(type->mean, 1);
    lead->share = suspicion->share;
    lead->variance = suspicion->variance;
    lead->own_mean = suspicion->operation->mean;
    lead->after = suspicion->stretches.items[0].after;
    lead->before = suspicion->stretches.items[0].before;
    if (!lead->correlate.key)
        lead->example = lag_span_place(decision->paths->run, suspicion->operation->example);
}

static void look_for_attribute(const struct decision *decision,
                               const struct lag_suspicion *suspicion, struct lag_lead *lead)
{
    const struct lag_run *run = decision->paths->run;
    struct lag_hypothesis hypothesis = {LAG_HYPOTHESIS_ERRATIC, suspicion->type,
                                        suspicion->operation};
    struct lag_correlate *found = &hypothesis.correlate;

    lag_investigate(decision->paths, &hypothesis);
    lag_picture_deinit(&found->picture);
    found->picture = (struct lag_picture){0};
    lag_correlate_deinit(&lead->correlate);
    lead->correlate = *found;
    lead->holder = found->key ? decision->switch_of[run->spans.operation[found->holder]] : LAG_NONE;
    if (found->key && found->example != LAG_NONE)
        lead->example = lag_span_place(run, found->example);
}

/* An attribute of a span that is off is lost, so before a verdict its callers are tried too. */
static void conclude(struct decision *decision, const struct lag_suspicion *suspicion,
                     struct lag_lead *lead, bool was_settled)
{
    LAG_AUTO_VECTOR lag_indexes callers = {0};

    if (!was_settled)
        look_for_attribute(decision, suspicion, lead);
    keep_on(decision, lead->holder);
    if (!lead->correlate.key && decision->steering->rules.order != LAG_SEARCH_RANDOM)
        lag_list_hidden_callers(decision->steering, lead, &callers);
    callers.count = LAG_MIN(callers.count, LAG_MAX(decision->budget, 1U));

    bool is_waiting = callers.count && !decision->budget;
    if (probe(decision, lead, &callers) || is_waiting)
        lead->verdict = LAG_LEAD_SEARCHING;
    else
        lead->verdict = lead->correlate.key ? LAG_LEAD_EXPLAINED : LAG_LEAD_LOCATED;
    lead->variance_at_verdict = lead->variance_at_verdict ?: lead->variance;
}

/* What it has tried holds only for the problem that it had, and a larger sample may show what a
 * small one missed. */
static void forget_if_new(struct lag_lead *lead)
{
    bool has_grown = lead->variance_at_verdict > 0 &&
                     lead->variance >= lead->variance_at_verdict * GROWTH_OF_A_NEW_PROBLEM;

    if (lag_is_open_lead(lead) && !has_grown &&
        lead->requests <= lead->requests_at_start * GROWTH_FOR_ANOTHER_TEST)
        return;
    lead->tried.count = 0;
    lead->variance_at_verdict = 0;
    lead->requests_at_start = lead->requests;
}

static void pursue(struct decision *decision, const struct lag_suspicion *suspicion,
                   struct lag_lead *lead)
{
    LAG_AUTO_VECTOR lag_indexes hidden = {0};
    bool was_settled = lag_is_settled_lead(lead) && lead->variance_at_verdict > 0;

    lead->verdict = LAG_LEAD_OVER_BUDGET;
    if (!keep_on(decision, lead->span))
        return;
    for (size_t i = 0; i < suspicion->stretches.count && !hidden.count; i++) {
        lag_list_hidden_spans(decision->steering, lead, suspicion->stretches.items[i], &hidden);
        if (hidden.count || i < MOST_STRETCHES_KEPT) {
            keep_on(decision, suspicion->stretches.items[i].after);
            keep_on(decision, suspicion->stretches.items[i].before);
        }
    }
    if (!hidden.count) {
        conclude(decision, suspicion, lead, was_settled);
        return;
    }

    bool is_waiting = !decision->budget;
    if (decision->steering->rules.order == LAG_SEARCH_RANDOM)
        draw_at_random(decision, &hidden);
    if (probe(decision, lead, &hidden) || is_waiting)
        lead->verdict = LAG_LEAD_SEARCHING;
    lag_correlate_deinit(&lead->correlate);
    lead->correlate = (struct lag_correlate){0};
    lead->holder = LAG_NONE;
}

/* A lead that no longer stands out has either handed its time to a child, or was a passing thing.
 */
static void close_the_rest(struct lag_steering *steering, const struct lag_map *is_open)
{
    for (uint32_t i = 0; i < steering->leads.count; i++) {
        if (lag_is_open_lead(&steering->leads.items[i]) && !lag_map_tally_of(is_open, i))
            steering->leads.items[i].verdict = LAG_LEAD_FADED;
    }
    lag_for_each (lead, &steering->leads) {
        if (lead->parent != LAG_NONE &&
            steering->leads.items[lead->parent].verdict == LAG_LEAD_FADED)
            steering->leads.items[lead->parent].verdict = LAG_LEAD_NARROWED;
    }
}

static void follow_suspicions(struct decision *decision)
{
    struct lag_steering *steering = decision->steering;
    LAG_CLEANUP(lag_suspicions_deinit) lag_suspicions suspicions = {0};
    LAG_AUTO_MAP struct lag_map is_open = {0};

    lag_find_suspicions(decision->paths, decision->switch_of, &suspicions);
    lag_for_each (suspicion, &suspicions) {
        struct lag_lead *lead = find_lead(decision, suspicion);

        lag_map_tally(&is_open, (uint64_t)(lead - steering->leads.items));
        update_figures(decision, suspicion, lead);
        forget_if_new(lead);
        pursue(decision, suspicion, lead);
    }
    close_the_rest(steering, &is_open);
}

static struct lag_round describe_round(const struct lag_search_space *space,
                                       const struct lag_paths *paths)
{
    struct lag_round round = {paths->paths.count, 0, lag_rate_of(space, lag_count_recorded(space))};

    lag_for_each (own, &space->switches)
        round.on += own->is_on;
    return round;
}

bool lag_steer(struct lag_steering *steering, const struct lag_run *run)
{
    struct lag_search_space *space = &steering->space;
    LAG_CLEANUP(lag_paths_deinit) struct lag_paths paths;
    LAG_AUTO_FREE uint32_t *switch_of = lag_find_switches(run, space);
    LAG_AUTO_FREE bool *will_be_on = lag_new_array(bool, space->switches.count);
    size_t usual_room =
        LAG_MAX(lag_count_switchable(space) / PARTS_OF_THE_SWITCHES, (size_t)LEAST_DEFAULT_ON);
    struct decision decision = {steering,
                                &paths,
                                switch_of,
                                will_be_on,
                                steering->rules.most_on ?: usual_room,
                                steering->rules.budget};
    bool has_changed = false;

    lag_find_critical_paths(run, &paths);
    lag_find_request_types(&paths);
    lag_push(&steering->rounds, describe_round(space, &paths));
    lag_for_each (own, &space->switches)
        decision.spans += own->is_skeleton ? own->count : 0;
    follow_suspicions(&decision);

    for (size_t i = 0; i < space->switches.count; i++) {
        has_changed |= space->switches.items[i].is_on != will_be_on[i];
        space->switches.items[i].is_on = will_be_on[i];
        space->switches.items[i].was_tried |= will_be_on[i];
    }
    return has_changed;
}
