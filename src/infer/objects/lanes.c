/*
 * Starts for work of which only the end is told. A lane is a worker, or a thread of a log; each
 * piece of work is taken to start when the one before it in its lane ended.
 */
#include "infer/objects/inference.h"

#include "base/statistics.h"

enum {
    USUAL_GAPS_FOR_IDLENESS = 5,
    MOST_FINISHING_TOUCHES = 2,
};

struct piece {
    struct lag_life *life;
    uint64_t lane;
};

typedef LAG_VECTOR(struct piece) pieces;

static void add_piece(const struct lag_inference *inference, uint32_t object, struct lag_life *life,
                      pieces *all)
{
    const struct lag_object_type *work = lag_type_at(inference, inference->work_type);
    uint32_t resource = work->resources.count
                            ? lag_resource_of(inference, object, life, work->resources.items[0])
                            : LAG_NONE;
    uint64_t thread = lag_pair(lag_log_of_row(inference, life->closing),
                               inference->rows.items[life->closing].context);

    if (life->ending && life->end != LAG_NO_TIME)
        lag_push(all, (struct piece){life,
                                     resource == LAG_NONE ? thread : lag_pair(LAG_NONE, resource)});
}

static int compare_by_end(const void *a, const void *b, void *context)
{
    const struct lag_life *left = ((const struct piece *)a)->life;
    const struct lag_life *right = ((const struct piece *)b)->life;

    return LAG_COMPARE(left->end, right->end) ?: LAG_COMPARE(left->closing, right->closing);
}

/* Returns the usual time from one end to the next in a lane. */
static lag_time chain_lanes(pieces *all)
{
    LAG_AUTO_MAP struct lag_map latest = {0};
    LAG_AUTO_VECTOR lag_samples gaps = {0};

    for (uint32_t i = 0; i < all->count; i++) {
        struct lag_life *life = all->items[i].life;
        uint32_t *previous = lag_map_at(&latest, all->items[i].lane, i);

        life->start = all->items[*previous].life->end;
        life->measured = *previous != i;
        if (life->measured)
            lag_push(&gaps, (double)(life->end - life->start));
        *previous = i;
    }
    return (lag_time)lag_median(&gaps);
}

/* Something was waiting for the last piece, if the system shuts down right after it. */
static bool shuts_down_after(const struct lag_inference *inference, lag_time end, lag_time patience)
{
    lag_for_each (log, &inference->logs) {
        lag_time last = lag_row_time(inference, log->end - 1);

        if (last >= end && last - end <= patience && lag_says_farewell(inference, log))
            return true;
    }
    return false;
}

/* From here on only one lane has work, but for a piece or two that may have needed its results. */
static size_t find_tail(const pieces *all)
{
    size_t last = all->count - LAG_MIN(all->count, (size_t)MOST_FINISHING_TOUCHES + 1);
    size_t first = last;

    while (first && all->items[first - 1].lane == all->items[last].lane)
        first--;
    return first ?: last;
}

/* While nothing ends in any lane, there may have been nothing to do. */
static void leave_out_idleness(const struct lag_inference *inference, pieces *all, lag_time usual)
{
    lag_time idle = LAG_MAX(usual, inference->tick) * USUAL_GAPS_FOR_IDLENESS;
    lag_time last = lag_last(all).life->end;
    size_t tail = find_tail(all);
    bool awaited = tail && shuts_down_after(inference, last, last - all->items[tail - 1].life->end);
    lag_time resumed = LAG_NO_TIME;

    for (size_t i = 0; i < all->count; i++) {
        struct lag_life *life = all->items[i].life;
        bool ends_lull = i && life->end - all->items[i - 1].life->end > idle;
        bool was_awaited = ends_lull && awaited && i >= tail;

        resumed = ends_lull ? life->end : resumed;
        if (!life->measured || (life->start < resumed && !was_awaited))
            life->start = life->end - usual;
        life->ready = life->start;
        life->measured = true;
    }
}

void lag_guess_starts(struct lag_inference *inference)
{
    LAG_AUTO_VECTOR pieces all = {0};

    if (inference->work_type == LAG_NONE ||
        !lag_has_only_ends(lag_type_at(inference, inference->work_type)))
        return;

    lag_for_each (member, &lag_type_at(inference, inference->work_type)->members)
        add_piece(inference, *member, lag_life_of(inference, *member), &all);
    lag_for_each (try, &inference->earlier_tries) {
        if (lag_object_at(inference, try->object)->type == inference->work_type)
            add_piece(inference, try->object, &try->life, &all);
    }

    lag_sort(&all, compare_by_end, NULL);
    if (all.count)
        leave_out_idleness(inference, &all, chain_lanes(&all));
}
