#include "server/deflating.h"

#define ZLIB_CONST
#include <zlib.h>

enum {
    RAW = -MAX_WBITS,
    GZIP = MAX_WBITS + 16,
    MEMORY_LEVEL = 8,
    LARGE_TEXT = 1 << 20,
    STEP = 64 * 1024,
    MOST_AT_ONCE = 1 << 30,
};

/* Runs `work` until the stream ends or fails. Returns whether it ended. */
static bool pump(z_stream *stream, int (*work)(z_stream *, int), struct lag_text input,
                 lag_buffer *into)
{
    int status = Z_OK;

    while (status == Z_OK || (status == Z_BUF_ERROR && !stream->avail_out)) {
        struct lag_text piece = lag_text_head(input, MOST_AT_ONCE);

        lag_reserve(into, into->count + STEP);
        stream->next_in = (const Bytef *)piece.data;
        stream->avail_in = (uInt)piece.size;
        stream->next_out = (Bytef *)into->items + into->count;
        stream->avail_out = STEP;
        status = work(stream, piece.size == input.size ? Z_FINISH : Z_NO_FLUSH);
        into->count += STEP - stream->avail_out;
        input = lag_text_skip(input, piece.size - stream->avail_in);
    }
    return status == Z_STREAM_END;
}

static void squeeze(struct lag_text plain, int form, struct lag_text sample, lag_buffer *into)
{
    int level = plain.size > LARGE_TEXT ? Z_BEST_SPEED : Z_DEFAULT_COMPRESSION;
    z_stream stream = {0};

    if (deflateInit2(&stream, level, Z_DEFLATED, form, MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        lag_out_of_memory();
    if (sample.size)
        deflateSetDictionary(&stream, (const Bytef *)sample.data, (uInt)sample.size);
    pump(&stream, deflate, plain, into);
    deflateEnd(&stream);
}

void lag_append_gzip(lag_buffer *into, struct lag_text plain)
{
    squeeze(plain, GZIP, lag_text_of(""), into);
}

void lag_deflate(struct lag_text plain, struct lag_text sample, lag_buffer *into)
{
    squeeze(plain, RAW, sample, into);
}

bool lag_inflate(struct lag_text packed, struct lag_text sample, lag_buffer *into)
{
    z_stream stream = {0};

    if (inflateInit2(&stream, RAW) != Z_OK)
        lag_out_of_memory();
    if (sample.size)
        inflateSetDictionary(&stream, (const Bytef *)sample.data, (uInt)sample.size);

    bool is_whole = pump(&stream, inflate, packed, into);
    inflateEnd(&stream);
    return is_whole;
}
