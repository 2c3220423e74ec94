/* Where the lines of a stream stood in their file, and what their envelopes said of them. */
#pragma once

#include "formats/stamp.h"
#include "model/record.h"

struct lag_origin {
    uint64_t offset;
    lag_time time; /* or LAG_NO_TIME */
    uint32_t line;
    uint32_t lines; /* more than one if it came in fragments; none if it shares an envelope */
    uint8_t level;
    bool is_error_output;
};

/* A queue, filled as the stream is read and emptied as records are made of it. */
struct lag_origins {
    LAG_VECTOR(struct lag_origin) list;
    uint32_t first_line; /* of the stream, from 0, to which the first in the list belongs */
    uint32_t file_lines;
    const char *envelope; /* the name of its kind */
    lag_buffer host;
    bool has_times; /* among the envelopes so far */
};

static inline const struct lag_origin *lag_origin_of(const struct lag_origins *origins,
                                                     uint32_t line)
{
    return &origins->list.items[line - origins->first_line];
}

/* Whether the line was written apart from the one before it, going by their envelopes. */
bool lag_origin_stands_apart(const struct lag_origins *origins, uint32_t line);

/* Moves a record from its place in the stream to that in the file, and fills in what it lacks. */
void lag_origins_place(struct lag_origins *origins, const struct lag_clock *clock,
                       struct lag_record *record);
