#include <math.h>

#include "report/capacity.h"
#include "report/json.h"

static const char *const gauge_keys[LAG_GAUGE_COUNT] = {
    [LAG_GAUGE_WORKERS] = "workers",
    [LAG_GAUGE_IDLE_WORKERS] = "idle_workers",
    [LAG_GAUGE_WAITING] = "waiting",
    [LAG_GAUGE_RUNNING] = "running",
    [LAG_GAUGE_CORES] = "cores",
    [LAG_GAUGE_CORES_USED] = "cores_used",
    [LAG_GAUGE_MEMORY] = "memory",
    [LAG_GAUGE_MEMORY_USED] = "memory_used",
    [LAG_GAUGE_DISK] = "disk",
    [LAG_GAUGE_DISK_USED] = "disk_used",
    [LAG_GAUGE_DONE] = "done",
    [LAG_GAUGE_FAILED] = "failed",
    [LAG_GAUGE_SENDING] = "sending_s",
    [LAG_GAUGE_RECEIVING] = "receiving_s",
    [LAG_GAUGE_MESSAGES] = "messages_s",
    [LAG_GAUGE_BOOKKEEPING] = "bookkeeping_s",
    [LAG_GAUGE_SCHEDULING] = "scheduling_s",
    [LAG_GAUGE_APPLICATION] = "application_s",
    [LAG_GAUGE_POLLING] = "polling_s",
};

static void put_seconds(struct lag_output *output, const char *key, double nanoseconds)
{
    lag_json_number(output, key, nanoseconds / LAG_SECOND);
}

static void put_figures(struct lag_output *output, const char *manager,
                        const struct lag_capacity *capacity)
{
    lag_json_string(output, "manager", manager);
    lag_json_string(output, "category",
                    capacity->categories.count == 1 ? capacity->categories.items[0] : NULL);
    lag_json_number(output, "capacity", capacity->capacity);
    lag_json_number(output, "capacity_low", capacity->low);
    lag_json_number(output, "capacity_high", capacity->high);
    lag_json_number(output, "capacity_cores", capacity->capacity * capacity->cores);
    lag_json_number(output, "moving_average", capacity->moving);

    lag_json_instant(output, "start", capacity->start);
    lag_json_instant(output, "end", capacity->end);
    lag_json_number(output, "tasks", capacity->tasks);
    put_seconds(output, "execution_s", capacity->execution);
    put_seconds(output, "transfer_s", capacity->transfer);
    put_seconds(output, "think_s", capacity->think);
    lag_json_flag(output, "rough", capacity->is_rough);
    lag_json_number(output, "cores", capacity->cores);

    lag_json_number(output, "transfer_share", capacity->transfer_share);
    lag_json_number(output, "think_share", capacity->think_share);
    lag_json_number(output, "occupancy", capacity->occupancy);
    lag_json_word(output, "bound_by", lag_bound_name(capacity->bound));

    lag_json_number(output, "workers", capacity->workers);
    lag_json_number(output, "slots", capacity->slots);
    lag_json_number(output, "demand", capacity->demand);
    lag_json_number(output, "tasks_per_worker", capacity->tasks_of_a_worker);
    lag_json_number(output, "recommended_workers", capacity->recommended);
}

void lag_json_category(struct lag_output *output, const char *manager,
                       const struct lag_capacity *category)
{
    LAG_AUTO_FREE char *verdict = lag_describe_bound(category);

    put_figures(output, manager, category);
    lag_json_string(output, "verdict", verdict);
}

static void put_tips(struct lag_output *output, const struct lag_capacity *window)
{
    lag_json_open(output, "tips", '[');
    for (enum lag_tip tip = 0; tip < LAG_TIP_COUNT; tip++) {
        if (!window->tips[tip])
            continue;

        LAG_AUTO_FREE char *text = lag_describe_tip(window, tip);
        lag_json_open(output, NULL, '{');
        lag_json_word(output, "tip", lag_tip_name(tip));
        lag_json_word(output, "text", text);
        lag_json_close(output, '}');
    }
    lag_json_close(output, ']');
}

void lag_json_capacity_window(struct lag_output *output, const char *manager,
                              const struct lag_capacity *window)
{
    put_figures(output, manager, window);
    lag_json_open(output, "categories", '[');
    lag_for_each (category, &window->categories)
        lag_json_string(output, NULL, *category);
    lag_json_close(output, ']');

    lag_json_open(output, "status", '{');
    for (enum lag_gauge gauge = 0; gauge <= LAG_GAUGE_FAILED; gauge++)
        lag_json_number(output, gauge_keys[gauge], window->status.values[gauge]);
    lag_json_close(output, '}');

    lag_json_open(output, "manager_time", '{');
    for (enum lag_gauge gauge = LAG_GAUGE_SENDING; gauge < LAG_GAUGE_COUNT; gauge++)
        put_seconds(output, gauge_keys[gauge], window->spent.values[gauge]);
    lag_json_close(output, '}');
    put_tips(output, window);
}
