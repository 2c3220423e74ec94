/*
 * gzip through zlib. libarchive's own filter neither checks the CRC nor gives up the last block of
 * a file that is cut short, and rotated logs are often both gzipped and damaged.
 */
#pragma once

#include <zlib.h>

#include "input/window.h"

struct lag_gzip_stream {
    struct lag_stream stream;
    struct lag_window *source;
    const char *name;
    z_stream inflater;
    uint64_t offset;
    bool between_members;
};

bool lag_is_gzip(struct lag_text head);
void lag_gzip_stream_init(struct lag_gzip_stream *gzip, struct lag_window *source,
                          const char *name);
void lag_gzip_stream_deinit(struct lag_gzip_stream *gzip);
