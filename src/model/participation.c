#include "model/participation.h"

const char *lag_metric_name(enum lag_metric metric)
{
    static const char *const names[LAG_METRIC_COUNT] = {"participation", "load", "walk-betweenness",
                                                        "walk-closeness"};

    return names[metric];
}

const char *lag_aspect_name(enum lag_aspect aspect)
{
    static const char *const names[LAG_ASPECT_COUNT] = {"activity", "straggler", "operator",
                                                        "communication"};

    return names[aspect];
}

const char *lag_participant_name(const struct lag_activities *activities, enum lag_aspect aspect,
                                 uint32_t id)
{
    if (aspect == LAG_ASPECT_ACTIVITY)
        return lag_string(&activities->types, id);
    return lag_string(aspect == LAG_ASPECT_OPERATOR ? &activities->operators : &activities->workers,
                      id);
}

void lag_participation_deinit(struct lag_participation *participation)
{
    free(participation->scores.items);
    for (enum lag_aspect aspect = 0; aspect < LAG_ASPECT_COUNT; aspect++)
        free(participation->summaries[aspect].items);
}
