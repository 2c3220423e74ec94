#include "analysis/supply.h"

struct change {
    lag_time time;
    int64_t slots;
};

static int compare_changes(const void *a, const void *b, void *context)
{
    return LAG_COMPARE(((const struct change *)a)->time, ((const struct change *)b)->time);
}

void lag_trace_supply(const struct lag_run *run, lag_supply_curve *ret)
{
    LAG_AUTO_VECTOR LAG_VECTOR(struct change) changes = {0};
    int64_t slots = 0;

    for (uint32_t span = 0; span < run->stated.count; span++) {
        int64_t own = run->stated.items[span].slots;

        if (!own)
            continue;
        lag_push(&changes, (struct change){run->spans.start[span], own});
        lag_push(&changes, (struct change){run->spans.end[span], -own});
    }

    lag_sort(&changes, compare_changes, NULL);
    for (size_t i = 0; i + 1 < changes.count; i++) {
        struct lag_interval interval = {changes.items[i].time, changes.items[i + 1].time};

        slots += changes.items[i].slots;
        if (interval.end > interval.start)
            lag_push(ret, (struct lag_supply){interval, (uint64_t)slots});
    }
}
