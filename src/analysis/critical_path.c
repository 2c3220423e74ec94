/*
 * From the end of a span, go to the child that ended last, and from that one's start to the child
 * that ended last before it. What no such child covers is the span's own time.
 */
#include "analysis/critical_path.h"

#include "analysis/intervals.h"

/* The stretch of a span that lies on the path. */
struct leg {
    struct lag_interval interval;
    uint32_t span;
};

typedef LAG_VECTOR(struct leg) legs;

struct walker {
    const struct lag_run *run;
    uint32_t *first_child;
    uint32_t *next_sibling;
    legs pending; /* the next in time comes last */
    legs candidates;
};

/* Last end first. Of two that end together, the longer is the likelier to have been waited for. */
static int compare_legs(const void *a, const void *b, void *context)
{
    const struct leg *left = a;
    const struct leg *right = b;
    int order = LAG_COMPARE(right->interval.end, left->interval.end);

    order = order ?: LAG_COMPARE(left->interval.start, right->interval.start);
    return order ?: LAG_COMPARE(left->span, right->span);
}

static void list_candidates(struct walker *walker, struct leg parent)
{
    const struct lag_spans *spans = &walker->run->spans;

    walker->candidates.count = 0;
    for (uint32_t child = walker->first_child[parent.span]; child != LAG_NONE;
         child = walker->next_sibling[child]) {
        struct lag_interval within = {LAG_MAX(spans->start[child], parent.interval.start),
                                      LAG_MIN(spans->end[child], parent.interval.end)};

        if (within.start < within.end)
            lag_push(&walker->candidates, (struct leg){within, child});
    }
    lag_sort(&walker->candidates, compare_legs, NULL);
}

/* Queues the children that are on the path, and returns the parent's own time. */
static lag_time walk_back(struct walker *walker, struct leg parent)
{
    lag_time self = parent.interval.end - parent.interval.start;
    lag_time cursor = parent.interval.end;
    lag_time allowance = 0;

    list_candidates(walker, parent);
    lag_for_each (candidate, &walker->candidates) {
        struct leg leg = *candidate;

        /* A start that was cut to a tick makes neighbours in time seem to overlap. */
        if (leg.interval.end - allowance > cursor || leg.interval.start >= cursor)
            continue;
        leg.interval.end = LAG_MIN(leg.interval.end, cursor);
        self -= leg.interval.end - leg.interval.start;
        cursor = leg.interval.start;
        allowance = lag_span_tick(walker->run, leg.span);
        lag_push(&walker->pending, leg);
    }
    return self;
}

static void walk(struct walker *walker, struct lag_path *path, struct lag_paths *paths)
{
    const struct lag_spans *spans = &walker->run->spans;

    path->first_step = (uint32_t)paths->steps.count;
    lag_push(&walker->pending,
             (struct leg){{spans->start[path->root], spans->end[path->root]}, path->root});
    while (walker->pending.count) {
        struct leg leg = walker->pending.items[--walker->pending.count];
        struct lag_step step = {leg.span, walk_back(walker, leg),
                                leg.interval.end - leg.interval.start};

        lag_push(&paths->steps, step);
    }
    path->step_count = (uint32_t)paths->steps.count - path->first_step;
}

static int compare_by_start(const void *a, const void *b, void *context)
{
    const struct lag_spans *spans = context;
    uint32_t left = ((const struct lag_path *)a)->root;
    uint32_t right = ((const struct lag_path *)b)->root;

    return LAG_COMPARE(spans->start[left], spans->start[right]) ?: LAG_COMPARE(left, right);
}

void lag_find_critical_paths(const struct lag_run *run, struct lag_paths *ret)
{
    const struct lag_spans *spans = &run->spans;
    struct walker walker = {run, lag_new_indexes(spans->count), lag_new_indexes(spans->count)};

    *ret = (struct lag_paths){run};
    for (uint32_t span = 0; span < spans->count; span++) {
        uint32_t parent = spans->parent[span];

        if (!lag_span_is_timed_work(run, span) || lag_span_is_async(run, span))
            continue;
        if (parent == LAG_NONE || !lag_span_is_timed_work(run, parent)) {
            lag_push(&ret->paths, (struct lag_path){span});
        } else {
            walker.next_sibling[span] = walker.first_child[parent];
            walker.first_child[parent] = span;
        }
    }

    lag_sort(&ret->paths, compare_by_start, spans);
    lag_for_each (path, &ret->paths)
        walk(&walker, path, ret);

    free(walker.first_child);
    free(walker.next_sibling);
    free(walker.pending.items);
    free(walker.candidates.items);
}
