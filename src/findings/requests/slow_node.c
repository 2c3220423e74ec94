/* One node takes much longer than its peers over the same method. */
#include "base/statistics.h"
#include "findings/detector.h"
#include "findings/requests/detector.h"

#define LEAST_EXCESS (5 * LAG_MILLISECOND)

enum {
    LEAST_VISITS = 10,
    TIMES_THE_PEERS = 2,
    PARTS_OF_A_REQUEST = 10,
    MOST_PEERS_ON_A_SIDE = 100,
};

/* The visits to one method on one node. */
struct workload {
    uint32_t operation; /* doubled, and plus one where the wait before the visit counts */
    uint32_t node;
    lag_delays visits; /* with their whole times */
    lag_time median;
    lag_time peers; /* the median of the others' medians, if it is slow */
};

typedef LAG_VECTOR(struct workload) workloads;

/* Waiting for another node is not this one's time, and would be measured across two clocks. */
static bool waited_on_node(const struct lag_run *run, uint32_t span)
{
    const struct lag_visit *visit = lag_visit_of_span(run, span);

    return run->traced.items[span].id != LAG_ID_OF_A_FIRST_VISIT && visit[-1].node == visit->node &&
           visit[-1].end == visit->ready;
}

static int compare_workloads(const void *a, const void *b, void *context)
{
    const struct workload *left = a;
    const struct workload *right = b;

    return LAG_COMPARE(left->operation, right->operation) ?: LAG_COMPARE(left->node, right->node);
}

static void gather(const struct lag_run *run, workloads *ret)
{
    LAG_AUTO_MAP struct lag_map index_of = {0};

    lag_reserve(ret, 1);
    for (uint32_t span = 0; span < run->spans.count; span++) {
        const struct lag_visit *visit = lag_visit_of_span(run, span);

        if (!visit)
            continue;

        bool waited = waited_on_node(run, span);
        uint32_t operation = run->spans.operation[span] * 2 + waited;
        uint32_t index =
            *lag_map_at(&index_of, lag_pair(operation, visit->node), (uint32_t)ret->count);
        if (index == ret->count)
            lag_push(ret, (struct workload){operation, visit->node});
        lag_push(&ret->items[index].visits,
                 (struct lag_delay){span, visit->end - (waited ? visit->ready : visit->start)});
    }
    lag_for_each (workload, ret) {
        LAG_AUTO_VECTOR lag_samples times = {0};

        lag_for_each (visit, &workload->visits)
            lag_push(&times, (double)visit->lost);
        workload->median = (lag_time)lag_median(&times);
    }
    lag_sort(ret, compare_workloads, NULL);
}

/* Returns what its visits lose in all; 0 unless it is slow. */
static lag_time compare_with_peers(const workloads *all, struct workload *workload, lag_time least)
{
    LAG_AUTO_VECTOR lag_samples medians = {0};
    size_t own = (size_t)(workload - all->items);
    size_t first = own - LAG_MIN(own, (size_t)MOST_PEERS_ON_A_SIDE);

    for (size_t i = first; i < all->count && i <= own + MOST_PEERS_ON_A_SIDE; i++) {
        const struct workload *peer = &all->items[i];

        if (i != own && peer->operation == workload->operation &&
            peer->visits.count >= LEAST_VISITS)
            lag_push(&medians, (double)peer->median);
    }

    workload->peers = (lag_time)lag_median(&medians);
    if (!medians.count || workload->visits.count < LEAST_VISITS ||
        workload->median < workload->peers * TIMES_THE_PEERS ||
        workload->median - workload->peers < least)
        return 0;
    return (workload->median - workload->peers) * (lag_time)workload->visits.count;
}

static void draw(struct lag_finding *finding, const struct lag_run *run, const workloads *all,
                 const struct workload *slow)
{
    LAG_AUTO_FREE char *label = lag_operation_label(run, slow->visits.items->span);

    finding->picture.kind = LAG_PICTURE_STRIPS;
    finding->picture.caption = lag_format("Time in %s, by node", label);
    lag_for_each (workload, all) {
        if (workload->operation != slow->operation)
            continue;

        double row = lag_add_label(&finding->picture,
                                   lag_duplicate(lag_node_name(run->requests, workload->node)));
        lag_for_each (visit, &workload->visits)
            lag_push(&finding->picture.dots,
                     (struct lag_dot){row, (double)visit->lost, visit->span, workload == slow});
    }
    lag_thin_picture(&finding->picture);
}

static void report(struct lag_request_inquiry *inquiry, const workloads *all,
                   const struct workload *worst, lag_delays *delays, size_t methods)
{
    const struct lag_run *run = inquiry->paths->run;
    const char *node = lag_node_name(run->requests, worst->node);
    LAG_AUTO_FREE char *label = lag_operation_label(run, worst->visits.items->span);
    struct lag_finding *finding = lag_add_delay_finding(
        inquiry, "slow resource", delays, lag_format("%s is slower than its peers", node));

    lag_explain(finding, "%s takes %s there and %s on the other nodes (medians).", label,
                lag_say_duration(worst->median).text, lag_say_duration(worst->peers).text);
    if (methods > 1)
        lag_explain(finding, "It is slow in %s too.",
                    lag_say_amount(methods - 1, "other method").text);
    lag_explain(finding, "That costs %s %s each.",
                lag_say_amount(finding->requests, "request").text,
                lag_say_duration(finding->lost).text);
    draw(finding, run, all, worst);
    lag_cite_worst(finding, run, &worst->visits);
}

static void judge_node(struct lag_request_inquiry *inquiry, workloads *all, struct lag_slice own,
                       lag_time least)
{
    LAG_AUTO_VECTOR lag_delays delays = {0};
    const struct workload *worst = NULL;
    lag_time greatest = 0;
    size_t methods = 0;

    lag_for_each (index, &own) {
        struct workload *workload = &all->items[*index];
        lag_time lost = compare_with_peers(all, workload, least);

        if (!lost)
            continue;
        methods++;
        worst = lost > greatest ? workload : worst;
        greatest = LAG_MAX(greatest, lost);
        lag_for_each (visit, &workload->visits)
            lag_push(&delays, (struct lag_delay){visit->span, workload->median - workload->peers});
    }
    if (worst)
        report(inquiry, all, worst, &delays, methods);
}

void lag_detect_slow_nodes(struct lag_request_inquiry *inquiry)
{
    const struct lag_run *run = inquiry->paths->run;
    LAG_AUTO_VECTOR workloads all = {0};
    lag_keyed_list nodes = {0};

    if (!run->requests)
        return;

    lag_time least = LAG_MAX(LEAST_EXCESS, lag_usual_request(run->requests) / PARTS_OF_A_REQUEST);
    gather(run, &all);
    for (uint32_t i = 0; i < all.count; i++)
        lag_push(&nodes, (struct lag_keyed){all.items[i].node, i});

    LAG_CLEANUP(lag_groups_deinit)
    struct lag_groups of_node = lag_group(&nodes, run->requests->nodes.count);
    for (uint32_t node = 0; node < run->requests->nodes.count; node++)
        judge_node(inquiry, &all, lag_group_of(&of_node, node), least);
    lag_for_each (workload, &all)
        free(workload->visits.items);
}
