/*
 * Work without ids. An access log prints one line for each request, with its duration; if no type
 * of id accounts for as much time, each such line is a piece of work.
 */
#include "infer/objects/inference.h"

#include "base/statistics.h"

enum {
    ROWS_SAMPLED = 20000,
    LEAST_RECORDS = 10,
    LEAST_BUSY_PERCENT = 10,
    NEARLY_ALL_PERCENT = 80,
    /* The same work is often told of twice, and then the log with the ids is the better. */
    ADVANTAGE_OF_IDS = 4,
};

/* A resource, or something with many such lines, is not what the duration is of. */
static bool is_unclaimed(const struct lag_inference *inference, uint32_t row)
{
    uint32_t subject = inference->rows.items[row].subject;

    if (subject == LAG_NONE || lag_object_in(subject) == LAG_RUN_OBJECT)
        return true;

    const struct lag_object *object = lag_object_at(inference, lag_object_in(subject));
    return object->type != inference->work_type &&
           (subject & LAG_ASIDE || lag_life_of(inference, subject)->closing != row ||
            lag_resource_signs(lag_type_at(inference, object->type)) > 0);
}

static lag_time extent_of_logs(const struct lag_inference *inference)
{
    lag_time longest = 0;

    lag_for_each (log, &inference->logs) {
        if (lag_row_time(inference, log->first) != LAG_NO_TIME)
            longest = LAG_MAX(longest, lag_row_time(inference, log->end - 1) -
                                           lag_row_time(inference, log->first));
    }
    return longest;
}

bool *lag_find_unnamed_work(const struct lag_inference *inference)
{
    bool *chosen = lag_new_array(bool, inference->vocabulary->templates->list.count);
    size_t step = inference->rows.count / ROWS_SAMPLED + 1;
    double total = 0;
    size_t count = 0;

    for (size_t first = 0; first + step <= inference->rows.count; first += step) {
        uint32_t row = (uint32_t)(first + lag_mix(first) % step);
        const struct lag_statement *statement = lag_statement_of(inference, row);

        if (statement->duration_hole < 0 || lag_row_time(inference, row) == LAG_NO_TIME ||
            !is_unclaimed(inference, row))
            continue;
        chosen[statement->template] = true;
        total += lag_printed_duration(inference, row) * (double)step;
        count += step;
    }

    bool matters = total * 100 >= (double)extent_of_logs(inference) * LEAST_BUSY_PERCENT ||
                   lag_at_least(count, inference->rows.count, NEARLY_ALL_PERCENT);
    if (count >= LEAST_RECORDS && matters &&
        lag_merit_of(total, count) > inference->work_merit * ADVANTAGE_OF_IDS)
        return chosen;
    free(chosen);
    return NULL;
}
