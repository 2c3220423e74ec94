#include "formats/workflow/checkpoint.h"

#include <endian.h>

#include "base/hash.h"
#include "formats/workflow/reader.h"

static uint32_t seal_of(struct lag_text bytes)
{
    return htole32((uint32_t)lag_hash(bytes));
}

static bool take_seal(struct lag_text *checkpoint)
{
    uint32_t seal;

    if (checkpoint->size < sizeof(seal))
        return false;
    checkpoint->size -= sizeof(seal);
    memcpy(&seal, lag_text_end(*checkpoint), sizeof(seal));
    return seal == seal_of(*checkpoint);
}

static enum lag_workflow_type code_header(struct lag_codec *codec, enum lag_workflow_type type)
{
    uint64_t version = lag_code_number(codec, LAG_CHECKPOINT_VERSION, UINT64_MAX);

    lag_code_require(codec, version == LAG_CHECKPOINT_VERSION);
    lag_code_field(codec, type, LAG_WORKFLOW_LTRACE);
    return type;
}

/* Words lie together because similar logs share long runs of them, which compress well. */
static void code_words(struct lag_codec *codec, struct lag_strings *words)
{
    uint64_t count =
        lag_code_number(codec, lag_strings_count(words), lag_cursor_left(&codec->cursor));

    for (uint32_t i = 0; i < count && !codec->cursor.failed; i++) {
        struct lag_text word =
            lag_code_text(codec, codec->into ? lag_strings_text(words, i) : lag_text_of(""));

        if (!codec->into)
            lag_code_require(codec, !lag_text_has(word, '\0') && lag_intern(words, word) == i);
    }
}

static void save(struct lag_workflow_reader *reader, lag_buffer *into)
{
    LAG_CLEANUP(lag_strings_deinit) struct lag_strings words = {0};
    LAG_AUTO_VECTOR lag_buffer body = {0};
    struct lag_workflow_coder coder = {lag_encoder(&body), &words};
    struct lag_codec codec = lag_encoder(into);
    size_t start = into->count;

    lag_code_workflow_reader(reader, &coder);
    code_header(&codec, reader->log->type);
    code_words(&codec, &words);
    lag_append(into, lag_buffer_text(&body));

    uint32_t seal = seal_of(lag_text_skip(lag_buffer_text(into), start));
    lag_append(into, (struct lag_text){(const char *)&seal, sizeof(seal)});
}

/* The reader starts zeroed, and is to be deinitialised even if this fails. */
static bool restore(struct lag_workflow_reader *reader, struct lag_text checkpoint, uint32_t source)
{
    if (!take_seal(&checkpoint))
        return false;

    struct lag_workflow_coder coder = {lag_decoder_of(checkpoint)};
    enum lag_workflow_type type = code_header(&coder.codec, LAG_WORKFLOW_NONE);
    if (!type)
        return false;

    lag_workflow_reader_init(reader, type, source);
    coder.words = &reader->log->strings;
    code_words(&coder.codec, coder.words);
    lag_code_workflow_reader(reader, &coder);
    return lag_codec_is_whole(&coder.codec);
}

/* Makes the window start at the offset, if a line ends there. */
static bool pass_lines(struct lag_window *window, uint64_t offset)
{
    if (!offset)
        return true;

    size_t last = lag_window_reach(window, offset - 1);
    if (last == window->size || window->data[last] != '\n')
        return false;
    lag_window_advance(window, last + 1);
    return true;
}

static bool return_to_start(struct lag_window *window)
{
    struct lag_stream *stream = window->stream;

    if (!window->offset)
        return true;
    if (!stream->seek || window->error)
        return false;
    stream->seek(stream, 0);
    lag_window_deinit(window);
    lag_window_init(window, stream);
    return true;
}

uint64_t lag_advance_checkpoint(const struct lag_content *content, struct lag_clock clock,
                                size_t line_limit, struct lag_text earlier, bool is_complete,
                                lag_buffer *into)
{
    LAG_CLEANUP(lag_workflow_reader_deinit) struct lag_workflow_reader reader = {0};
    enum lag_workflow_type type = lag_workflow_type_of(content);
    bool is_in_place = restore(&reader, earlier, 0) && reader.log->type == type &&
                       !reader.is_mid_line && pass_lines(content->window, reader.bytes_passed);

    if (!is_in_place) {
        lag_workflow_reader_deinit(&reader);
        lag_workflow_reader_init(&reader, type, 0);
        is_in_place = return_to_start(content->window);
    }

    uint64_t start = reader.bytes_passed;
    reader.clock = clock;
    if (is_in_place)
        lag_read_workflow_lines(&reader, content->window, line_limit, is_complete);
    save(&reader, into);
    return reader.bytes_passed - start;
}

struct lag_workflow_log *lag_open_checkpoint(struct lag_text checkpoint, const char *path,
                                             uint32_t source)
{
    LAG_CLEANUP(lag_workflow_reader_deinit) struct lag_workflow_reader reader = {0};

    if (!restore(&reader, checkpoint, source))
        return NULL;
    return lag_conclude_workflow_log(&reader, lag_duplicate(path));
}
