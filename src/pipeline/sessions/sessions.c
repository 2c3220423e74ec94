#include "base/parallel.h"
#include "base/units.h"
#include "pipeline/sessions/parsing.h"

struct stream {
    struct lag_intake *intake;
    const struct lag_session_hooks *hooks;
    struct lag_feeds feeds;
    struct lag_field_choice choice;
    struct lag_sessionizer sessionizer;
    LAG_VECTOR(struct lag_parsed_chunk) parsed;   /* by chunk */
    LAG_VECTOR(struct lag_parsed_row *) released; /* by the gates; freed after the round */
    struct lag_session_progress progress;
    lag_time newest;
    lag_time most_behind; /* of the late records */
    size_t most_memory;
};

static size_t measure(void *context, const struct lag_chunk *chunk, bool is_final)
{
    struct stream *stream = context;
    struct lag_text text = lag_buffer_text(&chunk->bytes);

    const struct lag_feed_reader *former = chunk->feed->reader;
    bool is_new =
        !former || (chunk->is_first && former->truncations < chunk->feed->truncations && !is_final);

    if (is_new && !lag_learn_feed(stream->intake, stream->hooks, &stream->choice, chunk, is_final))
        return 0;

    const struct lag_feed_reader *reader = chunk->feed->reader;
    chunk->feed->has_ended |= !reader->is_usable;
    return lag_measure_rows(&reader->layout, text, is_final);
}

static const char *reason_for(enum lag_remark_kind fault)
{
    static const char *const reasons[LAG_REMARK_KIND_COUNT] = {
        [LAG_REMARK_NO_TIME] = "no time",       [LAG_REMARK_NO_SESSION] = "no session",
        [LAG_REMARK_LONG_FIELD] = "long field", [LAG_REMARK_LATE] = "late",
        [LAG_REMARK_WILD] = "wild time",        [LAG_REMARK_DAMAGED_ROW] = "damaged",
    };

    return reasons[fault];
}

static void remark(struct stream *stream, enum lag_remark_kind kind, struct lag_place place)
{
    lag_remark(&stream->intake->account, kind, 1, stream->feeds.all.items[place.source]->name,
               place.line);
}

static void reject(struct stream *stream, enum lag_remark_kind fault,
                   const struct lag_parsed_row *row)
{
    struct lag_place place = row->record.place;

    remark(stream, fault, place);
    if (fault == LAG_REMARK_FILTERED)
        return;
    stream->progress.rejected++;
    if (stream->hooks->rejected)
        stream->hooks->rejected(stream->hooks->context, reason_for(fault),
                                stream->feeds.all.items[place.source], place, row->line);
}

/* An input that was idle may come back behind the watermark. */
static inline void admit(struct stream *stream, const struct lag_parsed_row *row,
                         enum lag_timeliness verdict)
{
    const struct lag_session_record *record = &row->record;

    if (verdict == LAG_LATE)
        stream->most_behind =
            LAG_MAX(stream->most_behind,
                    stream->feeds.all.items[record->place.source]->gate.newest - record->time);
    if (verdict != LAG_ON_TIME || record->time < stream->feeds.watermark) {
        reject(stream, verdict == LAG_WILD ? LAG_REMARK_WILD : LAG_REMARK_LATE, row);
        return;
    }
    if (!record->is_path && stream->choice.names.items[LAG_FIELD_TRANSACTION].data)
        remark(stream, record->transaction_size ? LAG_REMARK_NO_PATH : LAG_REMARK_NO_TRANSACTION,
               record->place);

    stream->progress.records++;
    stream->newest = LAG_MAX(stream->newest, record->time);
    lag_sessionizer_add(&stream->sessionizer, record);
}

/* In one block, since it may outlive its chunk. */
static struct lag_parsed_row *copy_of(const struct lag_parsed_row *row)
{
    size_t size =
        (size_t)row->record.id_size + row->record.transaction_size + row->record.service_size;
    struct lag_parsed_row *copy =
        lag_reallocate(NULL, 1, sizeof(*copy) + size + row->line.size + LAG_STRIDE);
    char *texts = (char *)(copy + 1);

    *copy = *row;
    copy->record.texts = memcpy(texts, row->record.texts, size);
    copy->line.data = memcpy(texts + size, row->line.data, row->line.size);
    return copy;
}

static void release(struct stream *stream, struct lag_feed *feed, enum lag_outlook outlook)
{
    enum lag_timeliness verdict;
    void *row;

    while ((verdict = lag_gate_release(&feed->gate, outlook, &row)) != LAG_UNDECIDED) {
        lag_push(&stream->released, row);
        admit(stream, row, verdict);
    }
}

static void pass_gate(struct stream *stream, const struct lag_chunk *chunk,
                      struct lag_parsed_chunk *parsed)
{
    struct lag_feed *feed = chunk->feed;
    struct lag_feed_reader *reader = feed->reader;

    reader->lines = chunk->is_first ? 0 : reader->lines;
    lag_for_each (row, &parsed->rows) {
        enum lag_timeliness verdict = row->fault == LAG_NO_FAULT
                                          ? lag_gate_judge(&feed->gate, row->record.time)
                                          : LAG_ON_TIME;

        row->record.place.line += reader->lines;
        if (row->fault != LAG_NO_FAULT) {
            reject(stream, row->fault, row);
        } else if (verdict == LAG_UNDECIDED) {
            lag_gate_hold(&feed->gate, (struct lag_held_record){row->record.time, copy_of(row)});
            release(stream, feed, LAG_MORE_TO_COME);
        } else {
            admit(stream, row, verdict);
        }
    }
    reader->lines += parsed->lines;
    reader->records += parsed->rows.count;
    lag_remark(&stream->intake->account, LAG_REMARK_LONG_RECORD, chunk->is_cut, feed->name,
               reader->lines);
}

static void parse_one(void *context, size_t index)
{
    struct stream *stream = context;

    lag_parse_chunk(stream->intake->options, &stream->choice, &stream->feeds.chunks.items[index],
                    &stream->parsed.items[index]);
}

static void take_chunks(struct stream *stream)
{
    struct lag_feeds *feeds = &stream->feeds;

    while (stream->parsed.count < feeds->chunk_count)
        lag_push(&stream->parsed, (struct lag_parsed_chunk){0});
    lag_parallel_for(feeds->chunk_count, stream->intake->options->threads, parse_one, stream);

    for (size_t i = 0; i < feeds->chunk_count; i++)
        pass_gate(stream, &feeds->chunks.items[i], &stream->parsed.items[i]);
    lag_for_each (feed, &feeds->open) {
        if ((*feed)->has_ended || (*feed)->is_idle)
            release(stream, *feed, (*feed)->has_ended ? LAG_NO_MORE : LAG_QUIET_FOR_NOW);
    }
}

static void hand_over(struct stream *stream, const struct lag_session *session)
{
    if (session->ending == LAG_ENDED_BY_SIZE)
        remark(stream, LAG_REMARK_LARGE_SESSION, session->place);
    if (session->ending == LAG_ENDED_BY_MEMORY)
        remark(stream, LAG_REMARK_SESSION_MEMORY, session->place);
    stream->hooks->closed(stream->hooks->context, session,
                          stream->feeds.all.items[session->place.source]);
}

static void close_sessions(struct stream *stream, lag_time watermark, lag_time ended_after)
{
    const struct lag_session_options *options = &stream->intake->options->sessions;

    lag_sessionizer_set_rules(
        &stream->sessionizer,
        (struct lag_session_rules){options->gap, stream->choice.first_position,
                                   options->most_records, stream->most_memory});
    for (bool is_more_due = true; is_more_due;) {
        is_more_due = lag_sessionizer_run_round(&stream->sessionizer, watermark, ended_after,
                                                stream->intake->options->threads);
        lag_for_each (session, &stream->sessionizer.closed)
            hand_over(stream, *session);
    }

    lag_for_each (row, &stream->released)
        free(*row);
    stream->released.count = 0;
}

static bool run_round(struct stream *stream)
{
    const struct lag_session_hooks *hooks = stream->hooks;
    struct lag_progress bar = stream->intake->options->progress;

    take_chunks(stream);
    close_sessions(stream, lag_feeds_advance_watermark(&stream->feeds), LAG_END_OF_TIME);
    stream->progress.watermark = stream->sessionizer.watermark;
    stream->progress.open = lag_open_session_count(&stream->sessionizer);
    stream->progress.inputs = stream->feeds.open.count;

    if (bar.report && !stream->feeds.rules.follows &&
        stream->feeds.bytes_read <= stream->intake->total_bytes)
        bar.report(bar.context, stream->feeds.bytes_read, stream->intake->total_bytes);
    return !hooks->passed_round || hooks->passed_round(hooks->context, &stream->progress);
}

static struct lag_source source_of(const struct lag_feed *feed)
{
    const struct lag_feed_reader *reader = feed->reader;

    return (struct lag_source){
        .file = lag_duplicate(feed->path),
        .member = feed->member ? lag_duplicate(feed->member) : NULL,
        .layout = reader ? lag_describe_row_layout(&reader->layout) : lag_duplicate("nothing"),
        .size = feed->offset,
        .records = reader ? reader->records : 0,
        .first = LAG_NO_TIME,
        .last = LAG_NO_TIME,
        .log = feed->index,
    };
}

/* Results from a small part of the records would mislead. */
static void tell_of_lateness(struct stream *stream)
{
    struct lag_account *account = &stream->intake->account;
    uint64_t late =
        account->remarks[LAG_REMARK_LATE].count + account->remarks[LAG_REMARK_WILD].count;
    struct lag_phrase behind = lag_say_duration(stream->most_behind);

    if (late > stream->progress.records && stream->most_behind)
        lag_push(&account->errors,
                 lag_error_create("%s: most records are out of order, by up to %s; sort them by "
                                  "time, oldest first, or give a longer --lateness",
                                  account->remarks[LAG_REMARK_LATE].name, behind.text));
    else if (stream->most_behind)
        lag_push(
            &account->doubts,
            lag_format("a record came as much as %s behind the newest of its input", behind.text));
}

static void finish(struct stream *stream, lag_sources *sources)
{
    lag_for_each (feed, &stream->feeds.all)
        release(stream, *feed, LAG_NO_MORE);
    close_sessions(stream, LAG_END_OF_TIME, stream->newest);
    tell_of_lateness(stream);
    lag_account_for_feeds(&stream->intake->account, &stream->feeds);

    lag_for_each (feed, &stream->feeds.all) {
        struct lag_feed_reader *reader = (*feed)->reader;

        if (sources)
            lag_push(sources, source_of(*feed));
        lag_feed_reader_destroy(reader);
    }
}

static void stream_deinit(struct stream *stream)
{
    lag_for_each (parsed, &stream->parsed)
        lag_parsed_chunk_deinit(parsed);
    free(stream->parsed.items);
    free(stream->released.items);
    free(stream->choice.names.items);
    free(stream->choice.header);
    lag_arena_deinit(&stream->choice.arena);
    lag_sessionizer_deinit(&stream->sessionizer);
    lag_feeds_deinit(&stream->feeds);
}

struct lag_session_progress lag_find_sessions(struct lag_intake *intake,
                                              const struct lag_session_hooks *hooks,
                                              lag_sources *sources)
{
    LAG_CLEANUP(stream_deinit) struct stream stream = {intake, hooks, .newest = LAG_NO_TIME};
    struct lag_feed_rules rules = lag_intake_feed_rules(intake, measure, &stream);

    stream.most_memory = intake->options->sessions.most_memory ?: lag_memory_size() / 2;
    lag_feeds_init(&stream.feeds, &rules, &intake->files);
    while (lag_feeds_read_round(&stream.feeds) && run_round(&stream))
        continue;
    finish(&stream, sources);
    stream.progress.open = 0;
    return stream.progress;
}
