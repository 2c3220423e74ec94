#include "pipeline/remote/quoting.h"

#include "base/map.h"

/* What follows the order. Its places refer to its own sources. */
struct wanted {
    lag_sources sources;
    LAG_VECTOR(struct lag_place) places;
};

/* The client's record of one request. */
struct asking {
    struct wanted wanted; /* it borrows the sources' strings */
    lag_indexes indexes;  /* by place: the caller's */
    struct lag_map source_of;
};

static void code_wanted(struct lag_codec *codec, struct wanted *wanted)
{
    lag_code_count(codec, &wanted->sources);
    lag_for_each (source, &wanted->sources) {
        lag_code_string(codec, &source->file);
        lag_code_require(codec, source->file);
        lag_code_string(codec, &source->member);
        lag_code_string(codec, &source->stream);
        lag_code_field(codec, source->fingerprint, UINT64_MAX);
        lag_code_field(codec, source->size, UINT64_MAX);
    }
    lag_code_count(codec, &wanted->places);
    lag_for_each (place, &wanted->places) {
        lag_code_field(codec, place->source, UINT32_MAX);
        lag_code_require(codec, place->source < wanted->sources.count);
        lag_code_field(codec, place->line, UINT32_MAX);
        lag_code_field(codec, place->offset, INT64_MAX);
    }
}

static void code_record(struct lag_codec *codec, struct lag_record *record)
{
    struct lag_text *texts[LAG_RECORD_TEXT_COUNT];

    record->time = lag_code_time(codec, record->time);
    lag_code_field(codec, record->level, LAG_LEVEL_COUNT - 1);
    lag_code_field(codec, record->offset, INT64_MAX);
    lag_code_field(codec, record->lines, UINT32_MAX);
    record->headline = lag_code_text(codec, record->headline);
    record->cause = lag_code_text(codec, record->cause);

    lag_record_texts(record, texts);
    for (size_t i = 0; i < LAG_RECORD_TEXT_COUNT; i++)
        *texts[i] = lag_code_text(codec, *texts[i]);
}

/* Each is led by its index plus one, and a zero ends them. */
static void write_record(void *context, size_t index, const struct lag_record *record)
{
    struct lag_record copy = *record;

    lag_code_number(context, index + 1, UINT64_MAX);
    code_record(context, &copy);
}

static void wanted_deinit(struct wanted *wanted)
{
    lag_for_each (source, &wanted->sources)
        lag_source_deinit(source);
    free(wanted->sources.items);
    free(wanted->places.items);
}

struct lag_error *lag_answer_quotes(struct lag_text request, const struct lag_holder *holder,
                                    lag_buffer *into)
{
    struct lag_codec asked = lag_decoder_of(request);
    struct lag_codec codec = lag_encoder(into);
    LAG_CLEANUP(lag_order_deinit) struct lag_order order;
    LAG_CLEANUP(wanted_deinit) struct wanted wanted = {0};
    struct lag_error *error = lag_read_order(&asked, &order);

    if (error)
        return error;
    code_wanted(&asked, &wanted);
    if (!lag_codec_is_whole(&asked))
        return lag_error_create("the places are malformed near byte %zu", asked.cursor.offset);

    LAG_CLEANUP(lag_intake_deinit) struct lag_intake intake;
    lag_intake_for_order(&intake, &order, holder);
    lag_reread(&intake, &wanted.sources, wanted.places.items, wanted.places.count, write_record,
               &codec);
    lag_code_number(&codec, 0, UINT64_MAX);
    lag_code_account(&codec, &intake.account);
    return NULL;
}

static void add_place(struct asking *asking, const lag_sources *sources, struct lag_place place,
                      uint32_t index)
{
    struct wanted *wanted = &asking->wanted;
    uint32_t own = *lag_map_at(&asking->source_of, place.source, (uint32_t)wanted->sources.count);

    if (own == wanted->sources.count)
        lag_push(&wanted->sources, sources->items[place.source]);
    place.source = own;
    lag_push(&wanted->places, place);
    lag_push(&asking->indexes, index);
}

/* Returns whether the answer made sense. */
static bool take_records(struct lag_intake *intake, const struct asking *asking, lag_buffer *answer,
                         lag_record_found *found, void *context)
{
    struct lag_codec codec = lag_decoder_of(lag_buffer_padded(answer));
    size_t count = asking->indexes.count;
    LAG_AUTO_FREE bool *was_found = lag_new_array(bool, count + 1);

    for (size_t next; (next = lag_code_number(&codec, 0, count));) {
        struct lag_record record = {0};

        code_record(&codec, &record);
        lag_code_require(&codec, !was_found[next]);
        was_found[next] = true;
        if (!codec.cursor.failed)
            found(context, asking->indexes.items[next - 1], &record);
    }
    lag_code_account(&codec, &intake->account);
    return lag_codec_is_whole(&codec);
}

/* Returns the batch of each source, or LAG_NONE. */
static uint32_t *plan_batches(const struct lag_intake *intake, const lag_sources *sources,
                              const struct lag_place *places, size_t count,
                              lag_file_batches *batches)
{
    const struct lag_file *files = intake->files.list.items;
    LAG_AUTO_FREE uint32_t *batch_of_file = lag_new_indexes(intake->files.list.count);
    uint32_t *of_source = lag_new_indexes(sources->count);

    for (size_t i = 0; i < count; i++) {
        const struct lag_file *file =
            lag_file_with_path(&intake->files, sources->items[places[i].source].file);

        if (lag_held_log(intake, file)) {
            of_source[places[i].source] = (uint32_t)(file - files);
            batch_of_file[file - files] = 0;
        }
    }
    for (uint32_t i = 0; i < intake->files.list.count; i++) {
        if (batch_of_file[i] == LAG_NONE)
            continue;

        const struct lag_file_batch *batch = lag_add_to_batch(batches, intake, i, UINT64_MAX);
        batch_of_file[i] = (uint32_t)(batch - batches->items);
    }
    for (size_t i = 0; i < sources->count; i++)
        of_source[i] = of_source[i] == LAG_NONE ? LAG_NONE : batch_of_file[of_source[i]];
    return of_source;
}

void lag_reread_held_places(struct lag_intake *intake, const lag_sources *sources,
                            const struct lag_place *places, size_t count, lag_record_found *found,
                            void *context)
{
    LAG_CLEANUP(lag_file_batches_deinit) lag_file_batches batches = {0};
    LAG_AUTO_FREE uint32_t *batch_of = plan_batches(intake, sources, places, count, &batches);
    LAG_AUTO_FREE struct asking *askings = lag_new_array(struct asking, batches.count);
    LAG_AUTO_EXCHANGES lag_exchanges exchanges = {0};

    for (uint32_t i = 0; i < count; i++) {
        if (batch_of[places[i].source] != LAG_NONE)
            add_place(&askings[batch_of[places[i].source]], sources, places[i], i);
    }
    for (size_t i = 0; i < batches.count; i++) {
        struct lag_codec codec = lag_encoder(
            &lag_add_exchange(&exchanges, batches.items[i].peer, "POST", "/quotes")->body);

        lag_write_order(intake, &batches.items[i], &codec);
        code_wanted(&codec, &askings[i].wanted);
    }

    lag_send(intake->options->client, &exchanges);
    for (size_t i = 0; i < batches.count; i++) {
        if (lag_exchange_succeeded(&exchanges.items[i], &intake->account.errors) &&
            !take_records(intake, &askings[i], &exchanges.items[i].answer, found, context))
            lag_push(&intake->account.errors, lag_strange_answer(batches.items[i].peer));
        free(askings[i].wanted.sources.items);
        free(askings[i].wanted.places.items);
        free(askings[i].indexes.items);
        lag_map_deinit(&askings[i].source_of);
    }
}
