/* One line of strace or ltrace, with any of their options for pids and times. */
#pragma once

#include "base/buffer.h"
#include "base/clock.h"

enum lag_call_clock {
    LAG_CALL_UNTIMED,
    LAG_CALL_SINCE_EPOCH,    /* -ttt */
    LAG_CALL_SINCE_MIDNIGHT, /* -t, -tt */
    LAG_CALL_SINCE_LAST,     /* -r */
};

enum lag_call_form {
    LAG_CALL_WHOLE,
    LAG_CALL_UNFINISHED,
    LAG_CALL_RESUMED,
    LAG_CALL_SIGNAL, /* which the process may well handle */
    LAG_CALL_END,    /* of the process */
};

struct lag_call_line {
    int64_t pid; /* or -1 */
    enum lag_call_clock clock;
    lag_time time;
    enum lag_call_form form;
    struct lag_text name;      /* without the library, or the mark of a system call */
    bool is_system_call;       /* among those to libraries */
    struct lag_text arguments; /* or all that is said of a signal or an end */
    struct lag_text result;
};

bool lag_parse_call_line(struct lag_text line, struct lag_call_line *ret);

/* Appends the next string in quotes, without its escapes. False if there is none. */
bool lag_take_quoted(struct lag_text *rest, lag_buffer *into);
