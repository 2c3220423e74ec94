/* Counts the paths through each edge. Their number doubles with every few edges, so it has an
 * exponent of its own. */
#include <math.h>

#include "analysis/dataflow/participation.h"

enum {
    STEP_BITS = 256,
    /* Beyond so many steps a quotient is 0 as a double. */
    MOST_STEPS = 8,
};

#define STEP 0x1p256

/* `digits` times STEP to the power of `steps`. */
struct count {
    double digits;
    int64_t steps;
};

static inline void add(struct count *sum, struct count term)
{
    if (sum->steps < term.steps) {
        struct count smaller = *sum;

        *sum = term;
        term = smaller;
    }
    if (sum->steps - term.steps <= 1)
        sum->digits += sum->steps == term.steps ? term.digits : term.digits / STEP;
    if (sum->digits >= STEP)
        *sum = (struct count){sum->digits / STEP, sum->steps + 1};
}

static inline double share_of(struct count before, struct count after, struct count all)
{
    int64_t steps = before.steps + after.steps - all.steps;
    double digits = before.digits * after.digits / all.digits;

    return steps ? ldexp(digits, (int)LAG_MAX(steps, -MOST_STEPS) * STEP_BITS) : digits;
}

void lag_count_paths(struct lag_participation *participation, bool *is_live)
{
    const struct lag_snapshot *snapshot = participation->snapshot;
    const struct lag_edge *edges = snapshot->edges.items;
    LAG_AUTO_FREE struct count *before = lag_new_array(struct count, snapshot->node_count);
    LAG_AUTO_FREE struct count *after = lag_new_array(struct count, snapshot->node_count);
    struct count all = {0};

    for (uint32_t lane = 0; lane < snapshot->lane_count; lane++) {
        before[lane].digits = 1;
        after[snapshot->lane_count + lane].digits = 1;
    }
    for (size_t i = 0; i < snapshot->edges.count; i++) {
        if (!lag_is_waiting(&edges[i]))
            add(&before[edges[i].head], before[edges[i].tail]);
    }
    for (uint32_t lane = 0; lane < snapshot->lane_count; lane++)
        add(&all, before[snapshot->lane_count + lane]);

    for (size_t i = snapshot->edges.count; i-- > 0;) {
        is_live[i] = !lag_is_waiting(&edges[i]) && before[edges[i].tail].digits > 0 &&
                     after[edges[i].head].digits > 0;
        participation->scores.items[i] =
            is_live[i] ? share_of(before[edges[i].tail], after[edges[i].head], all) : 0;
        if (is_live[i])
            add(&after[edges[i].tail], after[edges[i].head]);
    }
    participation->has_path = all.digits > 0;
    participation->paths_log2 = log2(all.digits) + (double)all.steps * STEP_BITS;
}
