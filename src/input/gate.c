#include "input/gate.h"

#define LONGEST_UNCONFIRMED_JUMP LAG_DAY

void lag_gate_hold(struct lag_gate *gate, struct lag_held_record record)
{
    gate->held[gate->held_count++] = record;
}

/* A later record is against the jump if the jump would make it late. */
static enum lag_timeliness judge_jump(struct lag_gate *gate, enum lag_outlook outlook)
{
    bool is_modest = gate->newest == LAG_NO_TIME ||
                     gate->held[0].time - gate->newest <= LONGEST_UNCONFIRMED_JUMP;
    bool is_last = outlook == LAG_NO_MORE || (outlook == LAG_QUIET_FOR_NOW && is_modest);
    size_t against = 0;

    for (size_t i = 1; i < gate->held_count; i++)
        against += gate->held[0].time - gate->held[i].time > gate->lateness;

    size_t in_favour = gate->held_count - 1 - against;
    if (against >= LAG_RECORDS_AGAINST_A_JUMP || (is_last && against > in_favour + 1))
        return LAG_WILD;
    if (in_favour >= LAG_RECORDS_FOR_A_JUMP || is_last)
        return lag_gate_pass(gate, gate->held[0].time);
    return LAG_UNDECIDED;
}

enum lag_timeliness lag_gate_release(struct lag_gate *gate, enum lag_outlook outlook, void **ret)
{
    if (!gate->held_count)
        return LAG_UNDECIDED;

    lag_time time = gate->held[0].time;
    enum lag_timeliness verdict =
        lag_is_jump(gate, time) ? judge_jump(gate, outlook) : lag_gate_pass(gate, time);

    if (verdict != LAG_UNDECIDED) {
        *ret = gate->held[0].item;
        memmove(gate->held, gate->held + 1, --gate->held_count * sizeof(gate->held[0]));
    }
    return verdict;
}

lag_time lag_gate_watermark(const struct lag_gate *gate)
{
    return gate->newest == LAG_NO_TIME ? LAG_NO_TIME : gate->newest - gate->lateness;
}
