#include "formats/line_opening.h"

#include "formats/stack_trace.h"

/* An envelope gives every line a time, so one that is no part of the last record can stand alone.
 */
static bool stands_alone(const struct lag_text_log *log, struct lag_text line)
{
    if (!log->origins || lag_continues_record(line))
        return false;
    return log->opening == LAG_OPENS_BARE || lag_origin_stands_apart(log->origins, log->lines);
}

/* A stream is always read from its start, so there the record in hand may be consulted. */
static bool closes_traceback(const struct lag_text_log *log, struct lag_text line)
{
    struct lag_text in_hand = {log->window->data + log->start, log->at - log->start};

    return log->origins && lag_closes_traceback(in_hand, line);
}

enum lag_opening lag_judge_line(struct lag_text_log *log, struct lag_text line, bool fits_layout)
{
    struct lag_structured *structured = &log->structured;

    if (log->by_line)
        return LAG_OPENS_BARE;
    if (log->origins && !lag_origin_of(log->origins, log->lines)->lines)
        return LAG_OPENS_NONE;

    log->next_syntax = lag_structured_starts_record(structured, line);
    if (log->next_syntax)
        return LAG_OPENS_BY_FIELDS;
    if (lag_structured_has_all_records(structured))
        return LAG_OPENS_NONE;

    if (fits_layout && log->layout.stamp.form)
        return LAG_OPENS_BY_LAYOUT;
    if (lag_find_other_stamp(&log->other_stamp, structured->mapper.date_order, line.data,
                             &log->next_stamp))
        return LAG_OPENS_BY_OTHER_STAMP;

    log->next_stamp = (struct lag_line_stamp){.time = LAG_NO_TIME};
    if (closes_traceback(log, line))
        return LAG_OPENS_NONE;
    if (fits_layout && !structured->syntax)
        return LAG_OPENS_BY_LAYOUT;
    return stands_alone(log, line) ? LAG_OPENS_BARE : LAG_OPENS_NONE;
}
