#include "support/written_events.h"

#define ORIGIN 1700000000000L

void start_app(lag_buffer *log)
{
    lag_append_format(
        log,
        "{\"Event\":\"SparkListenerApplicationStart\",\"App ID\":\"app-1\",\"Timestamp\":%ld}\n",
        ORIGIN);
}

void add_executor(lag_buffer *log, unsigned executor, unsigned cores, long time)
{
    lag_append_format(log,
                      "{\"Event\":\"SparkListenerExecutorAdded\",\"Timestamp\":%ld,\"Executor "
                      "ID\":\"%u\",\"Executor Info\":{\"Host\":\"node%u\",\"Total Cores\":%u}}\n",
                      ORIGIN + time, executor, executor, cores);
}

void remove_executor(lag_buffer *log, unsigned executor, long time)
{
    lag_append_format(
        log,
        "{\"Event\":\"SparkListenerExecutorRemoved\",\"Timestamp\":%ld,\"Executor ID\":\"%u\"}\n",
        ORIGIN + time, executor);
}

void add_stage(lag_buffer *log, unsigned stage, const char *parents, long start, long end)
{
    lag_append_format(log,
                      "{\"Event\":\"SparkListenerStageCompleted\",\"Stage Info\":{\"Stage "
                      "ID\":%u,\"Stage Name\":\"map at Shop.scala:%u\",\"Parent "
                      "IDs\":[%s],\"Submission Time\":%ld,\"Completion Time\":%ld}}\n",
                      stage, stage, parents, ORIGIN + start, ORIGIN + end);
}

void add_task(lag_buffer *log, struct written_task task)
{
    lag_append_format(log,
                      "{\"Event\":\"SparkListenerTaskEnd\",\"Stage ID\":%u,\"Task End "
                      "Reason\":{\"Reason\":\"%s\"},",
                      task.stage, task.reason ?: "Success");
    lag_append_format(log,
                      "\"Task Info\":{\"Task ID\":%u,\"Index\":%u,\"Executor ID\":\"%u\",\"Launch "
                      "Time\":%ld,\"Finish Time\":%ld},",
                      task.id, task.index, task.executor, ORIGIN + task.start, ORIGIN + task.end);
    lag_append_format(log,
                      "\"Task Metrics\":{\"Executor Run Time\":%ld,\"JVM GC Time\":%ld,\"Shuffle "
                      "Read Metrics\":{\"Fetch Wait Time\":%ld}}}\n",
                      task.end - task.start - task.delay, task.collecting, task.fetching);
}

void end_app(lag_buffer *log, long time)
{
    lag_append_format(log, "{\"Event\":\"SparkListenerApplicationEnd\",\"Timestamp\":%ld}\n",
                      ORIGIN + time);
    write_file("events", lag_buffer_text(log));
    lag_vector_deinit(log);
}
