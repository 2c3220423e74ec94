/*
 * What client and server say to each other when the reading is done where the logs are. A file is
 * named by its id. Its path goes along only as a label, for filters and for the answer.
 */
#pragma once

#include "input/codec.h"
#include "pipeline/intake.h"

enum {
    /* Of all these forms, and of the remarks and checkpoints in them. */
    LAG_WIRE_VERSION = 1,
};

struct lag_wanted_file {
    struct lag_uuid id;
    char *path;
    uint64_t size; /* as it was listed */
    bool is_named;
};

/* How a request starts. */
struct lag_order {
    struct lag_reading_options options;
    bool skips_records;
    struct lag_byte_range share;
    LAG_VECTOR(struct lag_wanted_file) files; /* in order of path */
    struct lag_arena texts;
};

/* The files of one server that go in one request, or a share of one large file. */
struct lag_file_batch {
    struct lag_peer *peer;
    lag_indexes files; /* into the intake's, in order */
    uint64_t size;
    struct lag_byte_range share;
};

typedef LAG_VECTOR(struct lag_file_batch) lag_file_batches;

void lag_write_order(const struct lag_intake *intake, const struct lag_file_batch *batch,
                     struct lag_codec *codec);

/* The result is to be deinitialised in any case. */
struct lag_error *lag_read_order(struct lag_codec *codec, struct lag_order *ret);
void lag_order_deinit(struct lag_order *order);

/* Where a server keeps its logs. */
struct lag_holder {
    void *context;

    /* The location of the log's bytes, to be freed. */
    char *(*locate)(void *context, const struct lag_uuid *id);

    /* Appends the stored checkpoint, if there is one within that size. */
    void (*recall)(void *context, const struct lag_uuid *id, uint64_t size, lag_buffer *into);
    unsigned threads;
};

/* An intake with the order's files, in its order. The order must outlive it. */
void lag_intake_for_order(struct lag_intake *intake, struct lag_order *order,
                          const struct lag_holder *holder);

/* Its errors and remarks. Reading adds to what is there. */
void lag_code_account(struct lag_codec *codec, struct lag_account *account);

/* Files must come in order. A batch that has `most` bytes takes no more. Returns the file's. */
struct lag_file_batch *lag_add_to_batch(lag_file_batches *batches, const struct lag_intake *intake,
                                        uint32_t file, uint64_t most);
void lag_file_batches_deinit(lag_file_batches *batches);
