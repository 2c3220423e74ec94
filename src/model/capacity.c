#include "model/capacity.h"

#include <math.h>
#include <stdio.h>

#define LARGEST_SAID 1e15
#define MOSTLY 0.75
#define CHANGE 3.0

void lag_capacity_deinit(struct lag_capacity *capacity)
{
    lag_vector_deinit(&capacity->categories);
}

void lag_capacities_deinit(lag_capacities *capacities)
{
    lag_for_each (capacity, capacities)
        lag_capacity_deinit(capacity);
    lag_vector_deinit(capacities);
}

double lag_manager_load(const struct lag_capacity *capacity)
{
    double load =
        capacity->transfer_share + (isnan(capacity->think_share) ? 0 : capacity->think_share);

    return load > 1 ? 1 : load;
}

bool lag_capacity_has_changed(const struct lag_capacity *capacity)
{
    return capacity->moving * CHANGE < capacity->capacity ||
           capacity->moving > capacity->capacity * CHANGE;
}

char *lag_name_categories(const struct lag_capacity *capacity)
{
    const char *const *names = capacity->categories.items;
    size_t count = capacity->categories.count;

    if (count < 2)
        return lag_duplicate(count ? names[0] : "all tasks");
    if (count == 2)
        return lag_format("%s and %s", names[0], names[1]);
    return lag_format("%s and %zu more", names[0], count - 1);
}

struct lag_phrase lag_say_capacity(double capacity)
{
    struct lag_phrase phrase;

    if (isnan(capacity))
        return (struct lag_phrase){"-"};
    if (capacity > LARGEST_SAID)
        return (struct lag_phrase){"no limit"};
    if (capacity < 10) {
        (void)snprintf(phrase.text, sizeof(phrase.text), "%.2g", capacity);
        return phrase;
    }

    double step = pow(10, floor(log10(capacity)) - 1);
    return lag_say_count((uint64_t)(round(capacity / step) * step));
}

const char *lag_bound_name(enum lag_bound bound)
{
    static const char *const names[] = {NULL, "manager", "workers", "neither"};

    return names[bound];
}

const char *lag_tip_name(enum lag_tip tip)
{
    static const char *const names[LAG_TIP_COUNT] = {
        "no workers", "nothing fits", "more workers", "fewer workers",
        "transfers",  "thinking",     "run locally",  "no tasks",
    };

    return names[tip];
}

static struct lag_phrase say_amount(double count, const char *noun)
{
    return lag_say_amount((uint64_t)fmin(count, LARGEST_SAID), noun);
}

static struct lag_phrase say_time(double nanoseconds)
{
    return lag_say_duration((lag_time)fmin(nanoseconds, (double)LAG_LATEST_TIME));
}

static char *describe_busy_manager(const struct lag_capacity *capacity)
{
    bool thinks = capacity->think_share > capacity->transfer_share;
    lag_buffer text = {0};

    lag_append_format(&text, "The manager was %.0f%% busy %s: %s for each task, which runs for %s.",
                      (thinks ? capacity->think_share : capacity->transfer_share) * 100,
                      thinks ? "with its own work" : "moving files",
                      say_time(thinks ? capacity->think : capacity->transfer).text,
                      say_time(capacity->execution).text);
    if (capacity->capacity < 1) {
        lag_append_string(&text, " Run such tasks locally, or in batches.");
        return lag_buffer_take(&text);
    }

    lag_append_format(&text, " %s would do", say_amount(ceil(capacity->capacity), "slot").text);
    if (round(capacity->slots) > ceil(capacity->capacity))
        lag_append_format(&text, " as much as its %.0f", capacity->slots);
    if (thinks)
        lag_append_string(&text, ". Move that work into tasks, or make fewer and longer ones.");
    else
        lag_append_format(&text, ". Shrink the %s, or give each task more to do.",
                          capacity->output_share > MOSTLY       ? "outputs"
                          : capacity->output_share < 1 - MOSTLY ? "inputs or cache them"
                                                                : "files");
    return lag_buffer_take(&text);
}

static void append_reach(lag_buffer *text, const struct lag_capacity *capacity)
{
    if (isinf(capacity->capacity)) {
        lag_append_string(text, "tasks cost it no time, so there is no limit to what it can feed.");
        return;
    }
    lag_append_format(text, "it could feed about %s at once",
                      lag_say_capacity(capacity->capacity).text);
    if (capacity->low < capacity->capacity * MOSTLY)
        lag_append_format(text, ", and %s at the least", lag_say_capacity(capacity->low).text);
    lag_append_char(text, '.');
}

char *lag_describe_bound(const struct lag_capacity *capacity)
{
    double load = lag_manager_load(capacity) * 100;
    lag_buffer text = {0};

    if (capacity->bound == LAG_BOUND_BY_MANAGER)
        return describe_busy_manager(capacity);

    if (!isnan(capacity->occupancy))
        lag_append_format(&text, "The %s %s %.0f%% busy and the manager %.0f%%; ",
                          say_amount(round(capacity->slots), "slot").text,
                          round(capacity->slots) == 1 ? "was" : "were", capacity->occupancy * 100,
                          load);
    else if (!isnan(load))
        lag_append_format(&text, "The manager was %.0f%% busy; ", load);
    else
        lag_append_string(&text, "The manager's load is not told; ");
    append_reach(&text, capacity);

    if (lag_capacity_has_changed(capacity))
        lag_append_format(&text, " That is a mean of unlike tasks: the last ones give %s.",
                          lag_say_capacity(capacity->moving).text);
    else if (capacity->capacity < 1)
        lag_append_string(&text, " Run such tasks locally, or in batches.");
    else if (capacity->bound == LAG_BOUND_BY_WORKERS && capacity->recommended > capacity->workers)
        lag_append_format(&text, " Add workers, up to %s.",
                          lag_say_count((uint64_t)capacity->recommended).text);
    return lag_buffer_take(&text);
}

char *lag_describe_tip(const struct lag_capacity *capacity, enum lag_tip tip)
{
    const double *gauges = capacity->status.values;

    switch (tip) {
    case LAG_TIP_NO_WORKERS:
        return lag_format("No worker is connected, with %s waiting. Start some, or check that they "
                          "can reach the manager.",
                          say_amount(gauges[LAG_GAUGE_WAITING], "task").text);
    case LAG_TIP_NOTHING_FITS:
        return lag_duplicate("Tasks wait while every worker is idle. Check that they ask for no "
                             "more cores, memory or disk than a worker has.");
    case LAG_TIP_MORE_WORKERS:
        return lag_format("The manager is idle %.0f%% of the time while tasks wait. It has %s, and "
                          "could use %s: ask for more.",
                          (1 - lag_manager_load(capacity)) * 100,
                          say_amount(capacity->workers, "worker").text,
                          lag_say_count((uint64_t)capacity->recommended).text);
    case LAG_TIP_FEWER_WORKERS:
        return lag_format("The manager cannot feed its %s. Let some go: %s would do as much.",
                          say_amount(capacity->workers, "worker").text,
                          lag_say_count((uint64_t)capacity->recommended).text);
    case LAG_TIP_TRANSFERS:
        return lag_format("Moving files takes %.0f%% of the manager's time. Shrink them, cache "
                          "them on the workers, or give each task more to do.",
                          capacity->transfer_share * 100);
    case LAG_TIP_THINKING:
        return lag_format("The manager's own work takes %.0f%% of its time. Move that into tasks, "
                          "or make fewer and longer ones.",
                          capacity->think_share * 100);
    case LAG_TIP_RUN_LOCALLY:
        return lag_duplicate("The manager thinks longer about a task than the task runs. Run them "
                             "locally, or in batches.");
    default:
        return lag_format("No task waits, with %s idle. Submit more at once, or let workers go.",
                          say_amount(gauges[LAG_GAUGE_IDLE_WORKERS], "worker").text);
    }
}
