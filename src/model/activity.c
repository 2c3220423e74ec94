#include "model/activity.h"

uint32_t lag_add_lane(struct lag_activities *activities, struct lag_text worker)
{
    uint32_t lane = (uint32_t)activities->worker_of.count;

    lag_push(&activities->worker_of, lag_intern(&activities->workers, worker));
    if (lag_last(&activities->worker_of) == activities->first_lane.count)
        lag_push(&activities->first_lane, lane);
    return lane;
}

uint32_t lag_lane_of(struct lag_activities *activities, struct lag_text worker)
{
    uint32_t known = lag_strings_find(&activities->workers, worker);

    return known < activities->first_lane.count ? activities->first_lane.items[known]
                                                : lag_add_lane(activities, worker);
}

uint32_t lag_activity_type(struct lag_activities *activities, struct lag_text name)
{
    if (!lag_strings_count(&activities->types)) {
        lag_intern(&activities->types, lag_text_of("waiting"));
        lag_intern(&activities->types, lag_text_of("unknown"));
    }
    if (lag_text_equal_nocase(name, lag_text_of("waiting")))
        return LAG_TYPE_WAITING;
    return name.size ? lag_intern(&activities->types, name) : LAG_TYPE_UNKNOWN;
}

uint32_t lag_activity_operator(struct lag_activities *activities, struct lag_text name)
{
    return name.size ? lag_intern(&activities->operators, name) : LAG_NONE;
}

void lag_prefix_workers(struct lag_activities *activities, struct lag_text prefix)
{
    struct lag_strings names = {0};

    for (uint32_t worker = 0; worker < lag_strings_count(&activities->workers); worker++) {
        LAG_AUTO_FREE char *name =
            lag_format("%.*s: %s", LAG_TEXT_ARGS(prefix), lag_string(&activities->workers, worker));

        lag_intern(&names, lag_text_of(name));
    }
    lag_strings_deinit(&activities->workers);
    activities->workers = names;
}

static uint32_t *map_lanes(struct lag_activities *into, const struct lag_activities *from)
{
    uint32_t *lanes = lag_new_indexes(from->worker_of.count);

    for (uint32_t lane = 0; lane < from->worker_of.count; lane++) {
        uint32_t worker = from->worker_of.items[lane];
        struct lag_text name = lag_strings_text(&from->workers, worker);

        lanes[lane] = from->first_lane.items[worker] == lane ? lag_lane_of(into, name)
                                                             : lag_add_lane(into, name);
    }
    return lanes;
}

void lag_absorb_activities(struct lag_activities *into, struct lag_activities *from)
{
    if (!into->list.count) {
        lag_activities_deinit(into);
        *into = *from;
        *from = (struct lag_activities){0};
        return;
    }

    LAG_AUTO_FREE uint32_t *lanes = map_lanes(into, from);
    lag_for_each (activity, &from->list) {
        activity->lane = lanes[activity->lane];
        activity->to = activity->to == LAG_NONE ? LAG_NONE : lanes[activity->to];
        activity->type = lag_activity_type(into, lag_strings_text(&from->types, activity->type));
        if (activity->operator_id != LAG_NONE)
            activity->operator_id = lag_activity_operator(
                into, lag_strings_text(&from->operators, activity->operator_id));
        lag_push(&into->list, *activity);
    }
    lag_activities_deinit(from);
}

void lag_activities_deinit(struct lag_activities *activities)
{
    free(activities->list.items);
    free(activities->worker_of.items);
    free(activities->first_lane.items);
    lag_strings_deinit(&activities->workers);
    lag_strings_deinit(&activities->types);
    lag_strings_deinit(&activities->operators);
    *activities = (struct lag_activities){0};
}
