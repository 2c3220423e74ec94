#include "model/prediction.h"

#include <fnmatch.h>

const char *lag_target_name(enum lag_target target)
{
    static const char *const names[LAG_TARGET_COUNT] = {"", "operator", "type", "worker", "span"};

    return names[target];
}

/* A name may have brackets of its own. */
static bool fits(const char *pattern, const char *name)
{
    return name && (strcasecmp(pattern, name) == 0 || fnmatch(pattern, name, FNM_CASEFOLD) == 0);
}

bool lag_change_names(const struct lag_change *change, enum lag_target target, const char *name)
{
    return change->kind != LAG_CHANGE_COLOCATE && (!change->target || change->target == target) &&
           fits(change->name, name);
}

bool lag_change_joins(const struct lag_change *change, const char *worker, const char *other)
{
    return change->kind == LAG_CHANGE_COLOCATE &&
           ((fits(change->name, worker) && fits(change->other, other)) ||
            (fits(change->name, other) && fits(change->other, worker)));
}

void lag_prediction_deinit(struct lag_prediction *prediction)
{
    lag_for_each (latency, &prediction->latencies)
        free(latency->request);
    free(prediction->latencies.items);
    free(prediction->curve.items);
}
