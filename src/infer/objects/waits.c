/* The records that tell of a long wait, or of who has what others are waiting for. */
#include "infer/objects/inference.h"

#define SHORTEST_WAIT (250 * LAG_MILLISECOND)

static lag_time length_of_wait(const struct lag_inference *inference, uint32_t row)
{
    const struct lag_statement *statement = lag_statement_of(inference, row);
    const char *marks = lag_shape_of(inference, row)->marks;
    struct lag_values values;

    if (statement->wait_hole < 0)
        return 0;
    lag_values_of(inference, row, &values);

    double length =
        lag_hole_number(marks[statement->wait_hole], values.items[statement->wait_hole]);
    return (lag_time)LAG_MIN(length * statement->wait_scale, (double)LAG_DAY);
}

/* Programs wait all the time. Without a length, it counts if they complain or name a lock. */
static bool may_tell_of_wait(const struct lag_statement *statement, enum lag_level level)
{
    const struct lag_sense *sense = &statement->sense;

    if (statement->wait_hole >= 0)
        return true;
    if (sense->names_lock || sense->unlocks)
        return sense->waits || sense->holds || sense->unlocks || sense->trouble;
    return sense->waits && !sense->retry && level >= LAG_LEVEL_WARN;
}

static void add_wait(const struct lag_inference *inference, struct lag_run *run, uint32_t row)
{
    const struct lag_statement *statement = lag_statement_of(inference, row);
    struct lag_wait wait = {
        .time = lag_row_time(inference, row),
        .length = length_of_wait(inference, row),
        .place = lag_place_of(inference, row),
        .is_for_lock = statement->sense.names_lock || statement->sense.unlocks,
        .names_holder = statement->sense.holds || statement->sense.unlocks,
    };

    if (wait.time != LAG_NO_TIME && (statement->wait_hole < 0 || wait.length >= SHORTEST_WAIT))
        lag_push(&run->waits, wait);
}

void lag_emit_waits(const struct lag_inference *inference, struct lag_run *run)
{
    const struct lag_summary *summary = inference->summary;
    LAG_AUTO_FREE bool *telling = lag_new_array(bool, summary->shapes.count);
    bool any = false;

    for (size_t i = 0; i < summary->shapes.count; i++) {
        telling[i] = may_tell_of_wait(&inference->vocabulary->statements[i],
                                      summary->shapes.items[i].key.level);
        any |= telling[i];
    }
    for (uint32_t row = 0; any && row < inference->rows.count; row++) {
        if (telling[inference->rows.items[row].shape])
            add_wait(inference, run, row);
    }
}
