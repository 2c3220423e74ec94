/* Pieces that each follow their length in four big-endian bytes, as one stream without those. */
#pragma once

#include "input/window.h"

struct lag_frame_stream {
    struct lag_stream stream;
    struct lag_window *source;
    const char *name;
    size_t at;
    size_t left; /* of the piece in hand */
};

/* Whether the pieces are compressed one by one, as the OpenTelemetry Collector does it. */
bool lag_has_packed_frames(struct lag_text head);

struct lag_frame_stream lag_frame_stream_of(struct lag_window *source, const char *name);
