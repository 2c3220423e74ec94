/* Requests with the same critical path should take the same time. These are the ones that do not.
 */
#include <math.h>

#include "analysis/critical_path.h"
#include "analysis/variance.h"

enum {
    LEAST_SLOW_REQUESTS = 4,
};

/* Of a slow group's mean to that of the rest, and of the gap to its standard error. */
#define LEAST_SLOWNESS 1.5
#define LEAST_ERRORS 4.0

static double size_of(const struct lag_path_group *group)
{
    return (double)group->own.paths.count;
}

static bool is_consistently_slow(const struct lag_path_group *group)
{
    const struct lag_request_type *own = &group->own;
    double gap = (double)(own->mean - group->mean_of_rest);

    return group->mean_of_rest && own->paths.count >= LEAST_SLOW_REQUESTS &&
           (double)own->median >= (double)group->mean_of_rest * LEAST_SLOWNESS &&
           gap >= LEAST_ERRORS * own->deviation / sqrt(size_of(group));
}

static void find_culprit(const struct lag_paths *paths, struct lag_path_group *group)
{
    double most = -INFINITY;

    lag_for_each (share, &group->own.shares) {
        double weight = group->is_slow
                            ? (double)(share->mean -
                                       lag_share_of(paths->run, group->type, share->example)->mean)
                            : share->of_variance;

        if (weight > most) {
            most = weight;
            group->share = share;
        }
    }

    struct lag_hypothesis hypothesis = {LAG_HYPOTHESIS_ERRATIC, &group->own, group->share};
    if (group->varies && !group->is_slow)
        lag_investigate(paths, &hypothesis);
    group->correlate = hypothesis.correlate;
}

static void judge(const struct lag_paths *paths, struct lag_path_group *group, bool seeks_only_slow)
{
    const struct lag_request_type *type = group->type;
    double others = (double)type->paths.count - size_of(group);
    double rest =
        (double)type->mean * (double)type->paths.count - (double)group->own.mean * size_of(group);

    if (type->paths.count < LAG_LEAST_REQUESTS_FOR_VARIANCE)
        return;

    group->mean_of_rest = others > 0 ? (lag_time)(rest / others) : 0;
    group->is_slow = is_consistently_slow(group);
    group->varies = !seeks_only_slow && group->own.paths.count >= LAG_LEAST_REQUESTS_FOR_VARIANCE &&
                    lag_has_high_variance(&group->own);
    if (group->is_slow || group->varies)
        find_culprit(paths, group);
}

/* The squares of its requests' departures that it is flagged for. */
static double weight_of(const struct lag_path_group *group)
{
    double gap = group->is_slow ? (double)(group->own.mean - group->type->mean) : 0;
    double spread = group->varies ? group->own.deviation : 0;

    return (gap * gap + spread * spread) * size_of(group);
}

static int compare_groups(const void *a, const void *b, void *context)
{
    const struct lag_path_group *left = a;
    const struct lag_path_group *right = b;
    int order = LAG_COMPARE(weight_of(right), weight_of(left));

    order = order ?: LAG_COMPARE(size_of(right), size_of(left));
    return order ?: LAG_COMPARE(left->own.paths.items[0], right->own.paths.items[0]);
}

static void find_groups(const struct lag_paths *paths, bool seeks_only_slow, lag_path_groups *ret)
{
    LAG_CLEANUP(lag_path_groups_deinit) lag_path_groups dropped = {0};

    lag_for_each (type, &paths->types) {
        LAG_AUTO_VECTOR lag_request_types sets = {0};

        lag_split_by_path(paths, type, &sets);
        lag_for_each (set, &sets) {
            struct lag_path_group group = {type, *set};

            judge(paths, &group, seeks_only_slow);
            lag_path_groups *home = group.is_slow || !seeks_only_slow ? ret : &dropped;
            lag_push(home, group);
        }
    }
    lag_sort(ret, compare_groups, NULL);
}

void lag_find_path_groups(const struct lag_paths *paths, lag_path_groups *ret)
{
    find_groups(paths, false, ret);
}

void lag_find_slow_path_groups(const struct lag_paths *paths, lag_path_groups *ret)
{
    find_groups(paths, true, ret);
}
