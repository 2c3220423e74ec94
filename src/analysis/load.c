#include "analysis/load.h"

struct change {
    lag_time time;
    uint32_t position; /* of the span in its list */
    int8_t running;
    int8_t waiting;
};

typedef LAG_VECTOR(struct change) changes;

/* At one instant, ends come before starts. */
static int compare_changes(const void *a, const void *b, void *context)
{
    const struct change *left = a;
    const struct change *right = b;
    int order = LAG_COMPARE(left->time, right->time) ?: LAG_COMPARE(left->running, right->running);

    return order ?: LAG_COMPARE(left->position, right->position);
}

static void list_changes(const struct lag_run *run, const lag_indexes *list, changes *all)
{
    const struct lag_spans *spans = &run->spans;

    for (uint32_t i = 0; i < list->count; i++) {
        uint32_t span = list->items[i];

        lag_push(all, (struct change){spans->ready[span], i, 0, 1});
        lag_push(all, (struct change){spans->start[span], i, 1, -1});
        lag_push(all, (struct change){LAG_MAX(spans->end[span], spans->start[span] + 1), i, -1, 0});
    }
    lag_sort(all, compare_changes, NULL);
}

uint32_t *lag_count_company(const struct lag_run *run, const lag_indexes *spans)
{
    uint32_t *company = lag_new_array(uint32_t, spans->count);
    LAG_AUTO_VECTOR changes all = {0};
    uint32_t running = 0;

    list_changes(run, spans, &all);
    lag_for_each (change, &all) {
        if (change->running > 0)
            company[change->position] = running;
        running += (uint32_t)change->running;
    }
    return company;
}

void lag_trace_load(const struct lag_run *run, const lag_indexes *spans, lag_load_curve *ret)
{
    LAG_AUTO_VECTOR changes all = {0};
    struct lag_load level = {0};

    list_changes(run, spans, &all);
    for (size_t i = 0; i + 1 < all.count; i++) {
        level.interval = (struct lag_interval){all.items[i].time, all.items[i + 1].time};
        level.running += (uint32_t)all.items[i].running;
        level.waiting += (uint32_t)all.items[i].waiting;
        if (level.interval.end > level.interval.start)
            lag_push(ret, level);
    }
}
