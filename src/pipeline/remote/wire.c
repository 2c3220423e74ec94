#include "pipeline/remote/wire.h"

enum {
    /* A request cannot make a server hold more of one record than its own readers would. */
    MOST_RECORD_LIMIT = 256 << 20,
    MOST_ARCHIVE_DEPTH = 16,
};

/* What is read lives in the arena. */
static const char *code_word(struct lag_codec *codec, struct lag_arena *texts, const char *word)
{
    struct lag_text text = lag_code_text(codec, lag_text_of(word ?: ""));

    return codec->into ? word : lag_arena_copy(texts, text.data ?: "", text.size);
}

static lag_time code_shift(struct lag_codec *codec, lag_time shift, lag_time most)
{
    shift = lag_code_integer(codec, shift);
    lag_code_require(codec, shift >= -most && shift <= most);
    return shift;
}

static void code_clock_rule(struct lag_codec *codec, struct lag_clock_rule *rule)
{
    struct lag_zone *zone = &rule->clock.zone;

    lag_code_string(codec, &rule->glob);
    lag_code_field(codec, rule->is_zone, true);
    lag_code_field(codec, zone->is_given, true);
    rule->clock.correction = code_shift(codec, rule->clock.correction, LAG_LATEST_TIME);
    zone->offset = code_shift(codec, zone->offset, 2 * LAG_DAY);
    lag_code_count(codec, &zone->changes);
    lag_for_each (change, &zone->changes) {
        change->local = code_shift(codec, change->local, 2 * LAG_LATEST_TIME);
        change->offset = code_shift(codec, change->offset, 2 * LAG_DAY);
    }
}

static void code_patterns(struct lag_codec *codec, struct lag_arena *texts,
                          struct lag_layout_hints *hints)
{
    lag_code_count(codec, &hints->patterns);
    lag_for_each (regex, &hints->patterns) {
        const char *pattern = code_word(codec, texts, *regex ? lag_regex_pattern(*regex) : NULL);
        struct lag_error *error = codec->into ? NULL : lag_regex_create(pattern, regex);

        lag_code_require(codec, !error);
        lag_error_destroy(error);
    }
}

/* Only those that shape the reading of text, none of which names a file. */
static void code_options(struct lag_codec *codec, struct lag_arena *texts,
                         struct lag_reading_options *options)
{
    options->format =
        lag_format_named(code_word(codec, texts, options->format ? options->format->name : ""));
    options->since = lag_code_integer(codec, options->since);
    options->until = lag_code_integer(codec, options->until);
    options->record_limit = lag_code_number(
        codec, LAG_MIN(options->record_limit, (size_t)MOST_RECORD_LIMIT), MOST_RECORD_LIMIT);
    lag_code_require(codec, options->record_limit >= LAG_FINGERPRINT_SIZE);
    lag_code_field(codec, options->archive_depth, MOST_ARCHIVE_DEPTH);
    lag_code_field(codec, options->hints.date_order, LAG_DATE_ORDER_MDY);
    code_patterns(codec, texts, &options->hints);

    lag_code_count(codec, &options->clock_rules);
    lag_for_each (rule, &options->clock_rules)
        code_clock_rule(codec, rule);

    lag_code_count(codec, &options->conditions);
    lag_for_each (condition, &options->conditions) {
        condition->key = lag_code_text(codec, condition->key);
        condition->pattern = code_word(codec, texts, condition->pattern);
    }

    lag_code_count(codec, &options->excludes);
    lag_for_each (pattern, &options->excludes)
        *pattern = code_word(codec, texts, *pattern);
}

static void code_order(struct lag_codec *codec, struct lag_order *order)
{
    code_options(codec, &order->texts, &order->options);
    lag_code_field(codec, order->skips_records, true);
    lag_code_field(codec, order->share.end, INT64_MAX);
    lag_code_field(codec, order->share.begin, order->share.end);
    lag_code_count(codec, &order->files);
    lag_for_each (file, &order->files) {
        struct lag_uuid id;

        lag_code_require(codec,
                         lag_parse_uuid(lag_code_text(codec, lag_text_of(file->id.text)), &id));
        file->id = id;
        file->path = (char *)code_word(codec, &order->texts, file->path);
        lag_code_require(codec,
                         file == order->files.items || strcmp(file[-1].path, file->path) < 0);
        lag_code_field(codec, file->size, INT64_MAX);
        lag_code_field(codec, file->is_named, true);
    }
}

void lag_write_order(const struct lag_intake *intake, const struct lag_file_batch *batch,
                     struct lag_codec *codec)
{
    struct lag_order order = {*intake->options, intake->skips_records, batch->share};

    lag_for_each (index, &batch->files) {
        const struct lag_file *file = &intake->files.list.items[*index];

        lag_push(&order.files, (struct lag_wanted_file){lag_held_log(intake, file)->id, file->path,
                                                        file->size, file->named});
    }
    lag_code_number(codec, LAG_WIRE_VERSION, UINT64_MAX);
    code_order(codec, &order);
    free(order.files.items);
}

struct lag_error *lag_read_order(struct lag_codec *codec, struct lag_order *ret)
{
    uint64_t version = lag_code_number(codec, 0, UINT64_MAX);

    *ret = (struct lag_order){0};
    lag_reading_options_init(&ret->options);
    ret->options.opens_no_paths = true;
    if (version != LAG_WIRE_VERSION)
        return lag_error_create("this server speaks version %d, and the client %llu; run the same "
                                "lagstitch on both, or copy the logs with remote get",
                                LAG_WIRE_VERSION, (unsigned long long)version);
    code_order(codec, ret);
    return codec->cursor.failed
               ? lag_error_create("the request is malformed near byte %zu", codec->cursor.offset)
               : NULL;
}

void lag_order_deinit(struct lag_order *order)
{
    lag_reading_options_deinit(&order->options);
    lag_arena_deinit(&order->texts);
    free(order->files.items);
}

void lag_intake_for_order(struct lag_intake *intake, struct lag_order *order,
                          const struct lag_holder *holder)
{
    order->options.threads = holder->threads;
    lag_intake_init(intake, &order->options, NULL, 0);
    intake->skips_records = order->skips_records;
    intake->share = order->share;
    lag_for_each (wanted, &order->files) {
        LAG_AUTO_FREE char *location = holder->locate(holder->context, &wanted->id);
        struct lag_file file = lag_file_at(
            lag_arena_copy(&order->texts, location, strlen(location)), lag_duplicate(wanted->path));

        file.size = LAG_MIN(file.size, wanted->size);
        file.named = wanted->is_named;
        lag_push(&intake->files.list, file);
    }
}

static void code_errors(struct lag_codec *codec, lag_errors *errors)
{
    size_t count = lag_code_number(codec, errors->count, lag_cursor_left(&codec->cursor));

    for (size_t i = 0; i < count; i++) {
        struct lag_text text =
            lag_code_text(codec, lag_text_of(codec->into ? errors->items[i]->message : ""));

        if (!codec->into)
            lag_push(errors, lag_error_create("%.*s", LAG_TEXT_ARGS(text)));
    }
}

void lag_code_account(struct lag_codec *codec, struct lag_account *account)
{
    code_errors(codec, &account->errors);
    for (enum lag_remark_kind kind = 0; kind < LAG_REMARK_KIND_COUNT; kind++) {
        const struct lag_remark *remark = &account->remarks[kind];
        uint64_t count = lag_code_number(codec, remark->count, INT64_MAX);

        if (!count)
            continue;

        struct lag_text text = lag_code_text(codec, lag_text_of(remark->name ?: ""));
        uint32_t line = (uint32_t)lag_code_number(codec, remark->line, UINT32_MAX);
        LAG_AUTO_FREE char *name = lag_format("%.*s", LAG_TEXT_ARGS(text));

        if (!codec->into)
            lag_remark(account, kind, count, name, line);
    }
}

struct lag_file_batch *lag_add_to_batch(lag_file_batches *batches, const struct lag_intake *intake,
                                        uint32_t file, uint64_t most)
{
    const struct lag_listed_log *log = lag_held_log(intake, &intake->files.list.items[file]);
    size_t at = batches->count;

    while (at && batches->items[at - 1].peer != log->peer)
        at--;
    if (!at || batches->items[at - 1].size >= most) {
        lag_push(batches, (struct lag_file_batch){log->peer});
        at = batches->count;
    }

    struct lag_file_batch *batch = &batches->items[at - 1];
    lag_push(&batch->files, file);
    batch->size += log->size;
    return batch;
}

void lag_file_batches_deinit(lag_file_batches *batches)
{
    lag_for_each (batch, batches)
        free(batch->files.items);
    lag_vector_deinit(batches);
}
