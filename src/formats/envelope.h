/*
 * What container runtimes and the journal wrap around each line that a program prints.
 *
 * A stream is named as model/source.h says: "pod/web-0/app", "container/db-1", "host/node1/cron".
 */
#pragma once

#include "formats/json_object.h"
#include "formats/origins.h"

/* Its texts hold until the next line is opened. */
struct lag_envelope {
    struct lag_text stream; /* empty when the line does not say */
    struct lag_text payload;
    lag_time time; /* or LAG_NO_TIME */
    enum lag_level level;
    bool is_error_output;
    bool is_fragment; /* the next payload on the same output goes on with it */
};

struct lag_envelope_reader {
    const struct lag_envelope_kind *kind;
    struct lag_stamp_reader iso;
    struct lag_stamp_reader epoch;
    struct lag_json_reader json;
    struct lag_fields fields;
    lag_buffer stream;
    lag_buffer payload;
    bool is_chosen;    /* the kind is settled, so one odd line is no reason to doubt it */
    bool has_newlines; /* payloads end in one, so those that do not are fragments */
};

struct lag_envelope_kind {
    const char *name;
    bool (*open)(struct lag_envelope_reader *reader, struct lag_text line,
                 struct lag_envelope *ret);
    unsigned least_percent; /* of lines that must fit */
};

/* The kind is NULL when the head of the file has no envelopes. */
void lag_envelope_reader_init(struct lag_envelope_reader *reader, struct lag_text head);
void lag_envelope_reader_deinit(struct lag_envelope_reader *reader);

/* The line must lie in a window. False if it has no envelope; it is then the payload itself. */
bool lag_open_envelope(struct lag_envelope_reader *reader, struct lag_text line,
                       struct lag_envelope *ret);

/* From a path that ends as under /var/log/pods: the stream, to be freed, and the try from 1. */
char *lag_stream_of_path(const char *path, uint32_t *attempt);
