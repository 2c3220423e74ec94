/* Studying inputs inside the test's own process, as the commands would. */
#pragma once

#include "pipeline/study.h"

/* A zero stands for one thread, or for the usual size of a part. */
struct division {
    unsigned threads;
    uint64_t part_size;
};

/* It must not be moved while it is open. */
struct open_study {
    struct lag_reading_options options;
    struct lag_intake intake;
    struct lag_study study;
};

/* Fails the test if any input gives an error. */
void open_study(struct open_study *opened, const char *const *paths, size_t count,
                struct division division);
void close_study(struct open_study *opened);

/* The JSON Lines of the whole diagnosis, kept until the test ends. */
const char *diagnosis_json(const struct lag_study *study);
const char *diagnose_paths(const char *const *paths, size_t count, struct division division);
