#include "pipeline/sessions/parsing.h"

#include <fnmatch.h>

#include "base/hash.h"

struct parser {
    const struct lag_reading_options *options;
    const struct lag_field_choice *choice;
    const struct lag_row_layout *layout;
    struct lag_parsed_chunk *into;
    struct lag_cell_clock clock;
};

static inline struct lag_text field_of(const struct parser *parser, size_t field)
{
    return lag_row_field(&parser->into->reader, parser->layout, &parser->choice->names, field);
}

static bool passes_filters(struct parser *parser, lag_time time)
{
    const struct lag_reading_options *options = parser->options;
    lag_buffer *value = &parser->clock.text;

    for (size_t i = 0; i < options->conditions.count; i++) {
        value->count = 0;
        lag_append(value, field_of(parser, LAG_SESSION_FIELD_COUNT + i));
        if (fnmatch(options->conditions.items[i].pattern, lag_buffer_string(value), FNM_CASEFOLD) !=
            0)
            return false;
    }
    return time >= options->since && time <= options->until;
}

/* What logs and tables write for nothing. */
static inline struct lag_text value_of(const struct parser *parser, size_t field)
{
    struct lag_text value = field_of(parser, field);
    bool is_nothing = value.size && value.size <= strlen("null") && !lag_is_digit(value.data[0]) &&
                      lag_text_listed(value, "- null none nil n/a #n/a \\n");

    return lag_text_head(value, is_nothing ? 0 : value.size);
}

static enum lag_remark_kind take_fields(struct parser *parser, struct lag_session_record *record)
{
    struct lag_text id = value_of(parser, LAG_FIELD_SESSION);
    struct lag_text transaction = value_of(parser, LAG_FIELD_TRANSACTION);
    struct lag_text service = value_of(parser, LAG_FIELD_SERVICE);
    lag_buffer *texts = &parser->into->texts;

    if (parser->into->reader.is_damaged)
        return LAG_REMARK_DAMAGED_ROW;
    if (parser->choice->names.items[LAG_FIELD_DATE].data)
        record->time = lag_read_cell_time(&parser->clock, field_of(parser, LAG_FIELD_DATE),
                                          field_of(parser, LAG_FIELD_TIME));
    else
        record->time = lag_read_row_time(&parser->clock, field_of(parser, LAG_FIELD_TIME),
                                         parser->choice->time_unit);
    if (record->time == LAG_NO_TIME)
        return LAG_REMARK_NO_TIME;
    if (!passes_filters(parser, record->time))
        return LAG_REMARK_FILTERED;
    if (!id.size)
        return LAG_REMARK_NO_SESSION;
    if (LAG_MAX(LAG_MAX(id.size, transaction.size), service.size) > LAG_LONGEST_SESSION_FIELD)
        return LAG_REMARK_LONG_FIELD;

    record->hash = lag_hash(id);
    record->id_size = (uint16_t)id.size;
    lag_append(texts, id);

    size_t start = texts->count;
    record->is_path = lag_pack_path(transaction, texts);
    if (!record->is_path)
        lag_append(texts, transaction);
    record->transaction_size = (uint16_t)(texts->count - start);
    record->service_size = (uint16_t)service.size;
    lag_append(texts, service);
    return LAG_NO_FAULT;
}

void lag_parse_chunk(const struct lag_reading_options *options,
                     const struct lag_field_choice *choice, const struct lag_chunk *chunk,
                     struct lag_parsed_chunk *ret)
{
    const struct lag_feed_reader *reader = chunk->feed->reader;
    struct parser parser = {
        options, choice, &reader->layout, ret,
        lag_cell_clock_of(reader->clock, reader->date_order, chunk->feed->modified)};
    struct lag_text rest = lag_buffer_text(&chunk->bytes);

    ret->rows.count = 0;
    ret->texts.count = 0;
    ret->lines = 0;

    for (; rest.size && reader->is_usable; ret->lines += ret->reader.lines) {
        uint64_t offset = chunk->offset + (uint64_t)(rest.data - chunk->bytes.items);

        /* In place, since copying what was just written field by field stalls the processor. */
        lag_reserve(&ret->rows, ret->rows.count + 1);
        struct lag_parsed_row *row = &ret->rows.items[ret->rows.count];

        row->record.place = (struct lag_place){chunk->feed->index, ret->lines + 1, offset};
        row->texts = (uint32_t)ret->texts.count;
        row->line = lag_read_row(&ret->reader, &reader->layout, &rest);
        row->fault = take_fields(&parser, &row->record);
        ret->rows.count +=
            row->fault != LAG_REMARK_NO_TIME ||
            (offset >= reader->layout.preamble && !lag_is_no_record(&ret->reader, &reader->layout));
    }

    lag_reserve(&ret->texts, ret->texts.count + LAG_STRIDE);
    lag_for_each (row, &ret->rows)
        row->record.texts = ret->texts.items + row->texts;
    free(parser.clock.text.items);
}

void lag_parsed_chunk_deinit(struct lag_parsed_chunk *parsed)
{
    free(parsed->rows.items);
    free(parsed->texts.items);
    lag_row_reader_deinit(&parsed->reader);
}
