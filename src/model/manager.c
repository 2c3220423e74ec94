#include "model/manager.h"

#include <math.h>

/* A manager opens its log a moment after it has started. */
#define MOST_DELAY_OF_A_LOG (2 * LAG_SECOND)

struct lag_manager_reading lag_blank_reading(lag_time time, struct lag_place place)
{
    struct lag_manager_reading reading = {time, place};

    for (enum lag_gauge gauge = 0; gauge < LAG_GAUGE_COUNT; gauge++)
        reading.values[gauge] = NAN;
    return reading;
}

double lag_sum_gauges(const struct lag_manager_reading *reading, enum lag_gauge first,
                      enum lag_gauge last)
{
    double sum = 0;

    for (enum lag_gauge gauge = first; gauge <= last; gauge++)
        sum += isnan(reading->values[gauge]) ? 0 : reading->values[gauge];
    return sum;
}

/* Two logs of its own are one manager's only if one is a copy. */
static bool are_the_same(const struct lag_manager *a, const struct lag_manager *b)
{
    if (a->start == LAG_NO_TIME || b->start == LAG_NO_TIME)
        return false;
    if (a->address && b->address && strcmp(a->address, b->address) != 0)
        return false;
    if (a->has_own_log && b->has_own_log)
        return a->start == b->start;
    return llabs(a->start - b->start) <= MOST_DELAY_OF_A_LOG;
}

static uint32_t find_or_add(lag_managers *all, const struct lag_manager *part)
{
    for (uint32_t i = 0; i < all->count; i++) {
        if (are_the_same(&all->items[i], part))
            return i;
    }
    lag_push(all, (struct lag_manager){.start = part->start, .lists_tasks = part->lists_tasks});
    return (uint32_t)all->count - 1;
}

static void take_names(struct lag_manager *whole, const struct lag_manager *part)
{
    if (part->name && (!whole->name || (part->address && !whole->address))) {
        free(whole->name);
        whole->name = lag_duplicate(part->name);
    }
    if (part->address && !whole->address)
        whole->address = lag_duplicate(part->address);
    if (part->has_own_log)
        whole->start = part->start;
    whole->has_own_log |= part->has_own_log;
}

uint32_t lag_join_manager(lag_managers *all, uint32_t index, struct lag_manager *part)
{
    index = index == LAG_NONE ? find_or_add(all, part) : index;

    struct lag_manager *whole = &all->items[index];
    take_names(whole, part);
    lag_for_each (reading, &part->readings)
        lag_push(&whole->readings, *reading);
    lag_for_each (task, &part->tasks) {
        if (task->category != LAG_NONE)
            task->category =
                lag_intern(&whole->categories, lag_strings_text(&part->categories, task->category));
        lag_push(&whole->tasks, *task);
    }
    part->readings.count = 0;
    part->tasks.count = 0;
    return index;
}

static int compare_readings(const void *a, const void *b, void *context)
{
    const struct lag_manager_reading *left = a;
    const struct lag_manager_reading *right = b;

    return LAG_COMPARE(lag_manager_age(left), lag_manager_age(right))
               ?: LAG_COMPARE(left->time, right->time)
               ?: lag_place_compare(left->place, right->place);
}

static int compare_tasks(const void *a, const void *b, void *context)
{
    const struct lag_task_time *left = a;
    const struct lag_task_time *right = b;

    return LAG_COMPARE(left->end, right->end) ?: lag_place_compare(left->place, right->place);
}

void lag_settle_manager(struct lag_manager *manager)
{
    lag_manager_readings *readings = &manager->readings;
    lag_time latest = manager->start;
    size_t kept = 0;

    lag_sort(&manager->tasks, compare_tasks, NULL);
    lag_sort(readings, compare_readings, NULL);
    lag_for_each (reading, readings) {
        latest = LAG_MAX(latest, reading->time);
        reading->time = latest;
        if (kept && lag_manager_age(&readings->items[kept - 1]) == lag_manager_age(reading))
            kept--;
        readings->items[kept++] = *reading;
    }
    readings->count = kept;
}

struct lag_manager lag_copy_manager(const struct lag_manager *manager)
{
    struct lag_manager copy = {.start = manager->start, .lists_tasks = manager->lists_tasks};

    take_names(&copy, manager);
    for (uint32_t i = 0; i < lag_strings_count(&manager->categories); i++)
        lag_intern(&copy.categories, lag_strings_text(&manager->categories, i));
    lag_for_each (reading, &manager->readings)
        lag_push(&copy.readings, *reading);
    lag_for_each (task, &manager->tasks)
        lag_push(&copy.tasks, *task);
    lag_for_each (reading, &manager->load)
        lag_push(&copy.load, *reading);
    return copy;
}

void lag_manager_deinit(struct lag_manager *manager)
{
    free(manager->name);
    free(manager->address);
    free(manager->readings.items);
    free(manager->tasks.items);
    free(manager->load.items);
    lag_strings_deinit(&manager->categories);
}

void lag_managers_deinit(lag_managers *managers)
{
    lag_for_each (manager, managers)
        lag_manager_deinit(manager);
    lag_vector_deinit(managers);
}
