/* Spark's event logs, of versions 2 to 4. */
#pragma once

#include "formats/traces/traces.h"
#include "model/run.h"

/* From the outermost to the innermost. */
enum lag_spark_kind {
    LAG_SPARK_APP,
    LAG_SPARK_HOST,
    LAG_SPARK_EXECUTOR,
    LAG_SPARK_QUERY,
    LAG_SPARK_JOB,
    LAG_SPARK_STAGE,
    LAG_SPARK_TASK,
    LAG_SPARK_KIND_COUNT,
};

/* What one event says of one thing. Its texts live in the log's arena, and may be NULL. */
struct lag_spark_event {
    enum lag_spark_kind kind;
    bool is_end;
    enum lag_outcome outcome;
    const char *id;
    const char *owner; /* a job's query, or a task's stage */
    const char *executor;
    const char *host;
    const char *description;
    const char *failure;
    lag_time start;
    lag_time end;
    struct lag_place place;
    uint32_t stage;        /* the number that all its attempts share */
    uint32_t index;        /* of a task within its stage's attempt */
    uint32_t partition;    /* or LAG_NONE */
    uint32_t first_listed; /* a job's stages, or a stage's parents */
    uint32_t listed_count;
    uint64_t bytes;
    uint64_t rows;
    struct lag_stated stated;
    uint32_t cores_of_a_task; /* 0 if the log has not said */
    bool opens_log;
};

/* One file. A zeroed log is empty. */
struct lag_spark_log {
    LAG_VECTOR(struct lag_spark_event) events;
    lag_indexes listed;
    struct lag_arena arena;

    /* For the next event. */
    uint32_t cores_of_a_task;
    bool has_just_opened;
};

double lag_score_spark(const struct lag_content *content);
struct lag_error *lag_read_spark(struct lag_trace_reading *reading);
void lag_spark_log_deinit(struct lag_spark_log *log);

/* Whether the second is a later file of the first's rolling log. */
bool lag_rolls_into(const struct lag_source *first, const struct lag_source *second);

/* Adds a run for the files of one application, or for each of several that were joined into one
 * file. Their places must have their sources. */
void lag_assemble_spark_runs(const struct lag_spark_log *const *logs, size_t count, lag_runs *ret);
