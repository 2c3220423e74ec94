#include "input/gzip.h"

#include <limits.h>

enum {
    WITH_GZIP_HEADER = 16,
};

bool lag_is_gzip(struct lag_text head)
{
    return lag_text_starts_with(head, "\x1f\x8b\x08");
}

static bool has_input(struct lag_gzip_stream *gzip)
{
    if (!gzip->inflater.avail_in) {
        lag_window_advance(gzip->source, gzip->source->size);
        gzip->inflater.next_in = (Bytef *)gzip->source->data;
        gzip->inflater.avail_in = (uInt)gzip->source->size;
    }
    return gzip->inflater.avail_in;
}

/* Members may follow each other, and tapes pad them with zeros. */
static bool has_next_member(struct lag_gzip_stream *gzip)
{
    while (has_input(gzip) && !*gzip->inflater.next_in) {
        gzip->inflater.next_in++;
        gzip->inflater.avail_in--;
    }
    return gzip->inflater.avail_in && inflateReset(&gzip->inflater) == Z_OK;
}

static struct lag_error *read_gzip(struct lag_stream *stream, char *into, size_t room, size_t *ret)
{
    struct lag_gzip_stream *gzip = (struct lag_gzip_stream *)stream;
    z_stream *inflater = &gzip->inflater;
    int status = Z_OK;

    inflater->next_out = (Bytef *)into;
    inflater->avail_out = (uInt)LAG_MIN(room, (size_t)UINT_MAX);
    while (inflater->next_out == (Bytef *)into && (status == Z_OK || status == Z_STREAM_END)) {
        if (gzip->between_members && !has_next_member(gzip))
            return NULL;

        (void)has_input(gzip);
        status = inflate(inflater, Z_NO_FLUSH);
        gzip->between_members = status == Z_STREAM_END;
    }

    *ret = (size_t)((char *)inflater->next_out - into);
    gzip->offset += *ret;
    if (status == Z_OK || status == Z_STREAM_END)
        return NULL;
    return lag_damage_error(gzip->name, gzip->offset, status == Z_BUF_ERROR ? NULL : inflater->msg);
}

void lag_gzip_stream_init(struct lag_gzip_stream *gzip, struct lag_window *source, const char *name)
{
    *gzip = (struct lag_gzip_stream){
        .stream.read = read_gzip,
        .source = source,
        .name = name,
        .inflater = {.next_in = (Bytef *)source->data, .avail_in = (uInt)source->size},
    };
    if (inflateInit2(&gzip->inflater, MAX_WBITS + WITH_GZIP_HEADER) != Z_OK)
        lag_out_of_memory();
}

void lag_gzip_stream_deinit(struct lag_gzip_stream *gzip)
{
    inflateEnd(&gzip->inflater);
}
