/*
 * Judges the times of one input's records, in the order of their arrival. A record is late if it
 * is older than the newest before it by more than the lateness. One stamp far ahead would make all
 * the next ones late, so a jump is held until those show whether time has really moved on.
 */
#pragma once

#include "base/clock.h"

enum lag_timeliness {
    LAG_ON_TIME,
    LAG_LATE,
    LAG_WILD,
    LAG_UNDECIDED,
};

enum {
    LAG_RECORDS_FOR_A_JUMP = 2,
    LAG_RECORDS_AGAINST_A_JUMP = 3,
};

struct lag_held_record {
    lag_time time;
    void *item;
};

struct lag_gate {
    lag_time lateness;
    lag_time newest; /* LAG_NO_TIME until a record has passed */
    struct lag_held_record held[LAG_RECORDS_FOR_A_JUMP + LAG_RECORDS_AGAINST_A_JUMP];
    size_t held_count;
};

static inline bool lag_is_jump(const struct lag_gate *gate, lag_time time)
{
    return gate->newest == LAG_NO_TIME || time - gate->newest > LAG_MAX(gate->lateness, LAG_SECOND);
}

static inline enum lag_timeliness lag_gate_pass(struct lag_gate *gate, lag_time time)
{
    gate->newest = LAG_MAX(gate->newest, time);
    return gate->newest - time > gate->lateness ? LAG_LATE : LAG_ON_TIME;
}

/* An undecided record is to be held, and then all that can be are to be released. */
static inline enum lag_timeliness lag_gate_judge(struct lag_gate *gate, lag_time time)
{
    return gate->held_count || lag_is_jump(gate, time) ? LAG_UNDECIDED : lag_gate_pass(gate, time);
}

void lag_gate_hold(struct lag_gate *gate, struct lag_held_record record);

enum lag_outlook {
    LAG_MORE_TO_COME,
    LAG_QUIET_FOR_NOW,
    LAG_NO_MORE,
};

/* Takes off the oldest held record, unless it is undecided. */
enum lag_timeliness lag_gate_release(struct lag_gate *gate, enum lag_outlook outlook, void **ret);

/* No record that is still to pass on time is older. LAG_NO_TIME if nothing is known. */
lag_time lag_gate_watermark(const struct lag_gate *gate);
