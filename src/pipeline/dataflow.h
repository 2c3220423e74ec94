/* From inputs to the windows of their activity graphs: all at once, or as a stream flows. */
#pragma once

#include "analysis/dataflow/graph.h"
#include "pipeline/study.h"

struct lag_windowing {
    lag_time width;  /* 0 for one window */
    const char *run; /* the only one that is wanted, or NULL */
    void *context;

    /* Both return whether to go on. A provisional window may lack activities that had not ended. */
    bool (*visit)(void *context, const char *run, const struct lag_snapshot *snapshot,
                  bool is_provisional);
    bool (*passed_round)(void *context); /* of a stream */
};

/* Those of the activities, and then of each run. */
void lag_study_each_window(const struct lag_study *study, const struct lag_windowing *windowing);

/* For our JSON Lines only. Memory holds what is not yet behind the watermark. */
void lag_stream_windows(struct lag_intake *intake, const struct lag_windowing *windowing);

/* Whether standard input is a pipe that opens with those. Nothing is taken from it. */
bool lag_pipe_has_activities(void);
