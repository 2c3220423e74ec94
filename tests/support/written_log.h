/* A small log that a test writes line by line, in any order of time. */
#pragma once

#include "support/harness.h"

#include "base/clock.h"

/* The time counts from a fixed morning. */
void add_line(lag_buffer *log, lag_time time, const char *format, ...) LAG_PRINTF(3, 4);

/* Consumes the log, and leaves it in app.log. The summary comes first, then the findings. */
json_t *diagnose_log(lag_buffer *log);

/* The kind of the first finding if it is an alarm, else "none". */
const char *first_alarm(const json_t *items);
