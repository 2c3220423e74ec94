/* Spark event logs that a test writes task by task. Times are milliseconds from its start. */
#pragma once

#include "support/harness.h"

struct written_task {
    unsigned id;
    unsigned stage;
    unsigned index;
    unsigned executor;
    long start;
    long end;
    long collecting;
    long fetching;
    long delay;         /* that no metric covers */
    const char *reason; /* "Success" if NULL */
};

void start_app(lag_buffer *log);
void add_executor(lag_buffer *log, unsigned executor, unsigned cores, long time);
void remove_executor(lag_buffer *log, unsigned executor, long time);

/* Its parents are numbers parted by commas. */
void add_stage(lag_buffer *log, unsigned stage, const char *parents, long start, long end);
void add_task(lag_buffer *log, struct written_task task);

/* Consumes the log, and leaves it in the file `events`. */
void end_app(lag_buffer *log, long time);
