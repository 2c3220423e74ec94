/*
 * Suspects a clock. Two logs that tell of the end of the same work should agree on when that was;
 * a delay between them would vary, and a wrong clock does not.
 */
#include "infer/objects/inference.h"

#include "base/statistics.h"

enum {
    LEAST_SHARED = 6,
    LEAST_RATIO_TO_SPREAD = 5,
    LEAST_TICKS = 2,
};

#define LOWER_QUARTILE 0.25
#define UPPER_QUARTILE 0.75

struct sighting {
    uint32_t object;
    uint32_t log;
    lag_time time;
};

struct pair {
    uint32_t earlier_log;
    uint32_t later_log;
    lag_samples leads; /* of the later log in the list */
};

typedef LAG_VECTOR(struct sighting) sightings;
typedef LAG_VECTOR(struct pair) pairs;

static int compare_sightings(const void *a, const void *b, void *context)
{
    const struct sighting *left = a;
    const struct sighting *right = b;

    return LAG_COMPARE(left->object, right->object) ?: LAG_COMPARE(left->log, right->log);
}

static void find_sightings(const struct lag_inference *inference, sightings *all)
{
    lag_for_each (end, &inference->sampled_ends) {
        uint32_t object = lag_object_in(inference->rows.items[*end].subject);

        if (lag_object_at(inference, object)->type == inference->work_type &&
            lag_row_time(inference, *end) != LAG_NO_TIME)
            lag_push(all, (struct sighting){object, lag_log_of_row(inference, *end),
                                            lag_row_time(inference, *end)});
    }
    lag_sort(all, compare_sightings, NULL);
}

static void pair_up(const sightings *all, pairs *found)
{
    LAG_AUTO_MAP struct lag_map pair_of = {0};

    lag_reserve(found, 1);
    for (size_t i = 1; i < all->count; i++) {
        const struct sighting *one = &all->items[i - 1];
        const struct sighting *other = &all->items[i];

        if (one->object != other->object || one->log == other->log)
            continue;

        uint32_t index =
            *lag_map_at(&pair_of, lag_pair(one->log, other->log), (uint32_t)found->count);
        if (index == found->count)
            lag_push(found, (struct pair){one->log, other->log});
        lag_push(&found->items[index].leads, (double)(other->time - one->time));
    }
}

static lag_time tick_of(const struct lag_inference *inference, uint32_t log)
{
    return inference->summary->sources.items[inference->logs.items[log].source].tick;
}

/* The log that tells of more work is taken to be right. */
static void judge(const struct lag_inference *inference, struct lag_run *run, struct pair *pair,
                  const size_t *seen)
{
    lag_time lead = (lag_time)lag_median(&pair->leads);
    lag_time tick =
        LAG_MAX(tick_of(inference, pair->earlier_log), tick_of(inference, pair->later_log));
    double spread =
        lag_quantile(&pair->leads, UPPER_QUARTILE) - lag_quantile(&pair->leads, LOWER_QUARTILE);
    struct lag_clock_gap gap = {pair->later_log, pair->earlier_log, lead, pair->leads.count};

    if (pair->leads.count < LEAST_SHARED || llabs(lead) < LAG_MAX(tick * LEAST_TICKS, LAG_SECOND) ||
        (spread - (double)tick) * LEAST_RATIO_TO_SPREAD > (double)llabs(lead))
        return;

    if (seen[gap.log] > seen[gap.reference])
        gap = (struct lag_clock_gap){gap.reference, gap.log, -lead, gap.shared};
    lag_push(&run->clock_gaps, gap);
}

void lag_emit_clock_gaps(const struct lag_inference *inference, struct lag_run *run)
{
    LAG_AUTO_FREE size_t *seen = lag_new_array(size_t, inference->logs.count);
    LAG_AUTO_VECTOR sightings all = {0};
    LAG_AUTO_VECTOR pairs found = {0};

    find_sightings(inference, &all);
    lag_for_each (sighting, &all)
        seen[sighting->log]++;

    pair_up(&all, &found);
    lag_for_each (pair, &found) {
        judge(inference, run, pair, seen);
        free(pair->leads.items);
    }
}
