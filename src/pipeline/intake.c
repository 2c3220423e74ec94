#include "pipeline/intake.h"

#include <fnmatch.h>

#include "base/hash.h"
#include "base/parallel.h"
#include "base/units.h"

struct opening {
    struct lag_intake *intake;
    bool (*visit)(void *context, struct lag_content *content);
    void *context;
};

void lag_reading_options_init(struct lag_reading_options *options)
{
    *options = (struct lag_reading_options){
        .since = LAG_NO_TIME,
        .until = LAG_END_OF_TIME,
        .threads = lag_core_count(),
        .record_limit = LAG_DEFAULT_RECORD_LIMIT,
        .archive_depth = LAG_DEFAULT_ARCHIVE_DEPTH,
        .part_size = LAG_DEFAULT_PART_SIZE,
    };
}

void lag_reading_options_deinit(struct lag_reading_options *options)
{
    lag_vector_deinit(&options->conditions);
    lag_vector_deinit(&options->excludes);
}

bool lag_filters_records(const struct lag_reading_options *options)
{
    return options->since != LAG_NO_TIME || options->until != LAG_END_OF_TIME ||
           options->conditions.count;
}

static struct lag_text field_of(const struct lag_record *record, enum lag_record_field field)
{
    switch (field) {
    case LAG_FIELD_OF_LEVEL:
        return lag_text_of(lag_level_name(record->level) ?: "");
    case LAG_FIELD_OF_HOST:
        return record->host;
    case LAG_FIELD_OF_THREAD:
        return record->thread;
    case LAG_FIELD_OF_LOGGER:
        return record->logger;
    default:
        return record->message;
    }
}

bool lag_record_passes(const struct lag_reading_options *options, const struct lag_record *record)
{
    if (options->since != LAG_NO_TIME || options->until != LAG_END_OF_TIME) {
        if (record->time == LAG_NO_TIME || record->time < options->since ||
            record->time > options->until)
            return false;
    }

    lag_for_each (condition, &options->conditions) {
        struct lag_text field = field_of(record, condition->field);
        LAG_AUTO_FREE char *value = lag_format("%.*s", LAG_TEXT_ARGS(field));

        if (fnmatch(condition->pattern, value, FNM_CASEFOLD) != 0)
            return false;
    }
    return true;
}

void lag_intake_init(struct lag_intake *intake, const struct lag_reading_options *options,
                     const char *const *paths, size_t count)
{
    *intake = (struct lag_intake){.options = options, .files.progress = options->progress};
    lag_files_find(&intake->files, paths, count, &options->excludes, &intake->account.errors);
    lag_for_each (file, &intake->files.list)
        intake->total_bytes += file->size;
}

void lag_account_deinit(struct lag_account *account)
{
    lag_for_each (error, &account->errors)
        lag_error_destroy(*error);
    free(account->errors.items);
    for (size_t i = 0; i < LAG_REMARK_KIND_COUNT; i++)
        free(account->remarks[i].name);
    *account = (struct lag_account){0};
}

void lag_intake_deinit(struct lag_intake *intake)
{
    lag_files_deinit(&intake->files);
    lag_account_deinit(&intake->account);
}

static bool pass_content(void *context, struct lag_content *content)
{
    const struct opening *opening = context;

    return opening->visit(opening->context, content);
}

static void count_bytes(void *context, uint64_t bytes)
{
    struct lag_intake *intake = ((struct opening *)context)->intake;
    uint64_t done = __atomic_add_fetch(&intake->bytes_read, bytes, __ATOMIC_RELAXED);
    struct lag_progress progress = intake->options->progress;

    if (progress.report && done <= intake->total_bytes)
        progress.report(progress.context, done, intake->total_bytes);
}

void lag_intake_open(struct lag_intake *intake, const struct lag_file *file,
                     struct lag_account *account,
                     bool (*visit)(void *context, struct lag_content *content), void *context)
{
    struct opening opening = {intake, visit, context};
    struct lag_unpacker unpacker = {
        .visit = pass_content,
        .advance = count_bytes,
        .context = &opening,
        .excludes = &intake->options->excludes,
        .most_depth = intake->options->archive_depth,
        .errors = &account->errors,
    };

    lag_unpack(file, &unpacker);
}

const struct lag_format *lag_intake_format(const struct lag_intake *intake,
                                           const struct lag_content *content,
                                           struct lag_account *account)
{
    const struct lag_format *format = intake->options->format ?: lag_format_detect(content);
    bool is_empty = content->window->ended && !lag_text_trim(lag_window_text(content->window)).size;

    if (format && !is_empty)
        return format;

    if (content->member || !content->file->named)
        lag_remark(account, is_empty ? LAG_REMARK_EMPTY : LAG_REMARK_BINARY, 1, content->name, 0);
    else if (is_empty)
        lag_push(
            &account->errors,
            lag_error_create("%s: it is empty; check that the logs are sent there", content->name));
    else
        lag_push(&account->errors, lag_error_create("%s: binary data of no format that lagstitch "
                                                    "knows; if it is a log, give --format text",
                                                    content->name));
    return NULL;
}

uint64_t lag_fingerprint(const struct lag_window *window, uint64_t size)
{
    return lag_hash(
        lag_text_head(lag_window_text(window), LAG_MIN(size, (uint64_t)LAG_FINGERPRINT_SIZE)));
}

void lag_intake_start_text(const struct lag_intake *intake, const struct lag_content *content,
                           struct lag_text_log *log, struct lag_source *ret)
{
    ret->file = lag_duplicate(content->file->path);
    ret->member = content->member ? lag_duplicate(content->member) : NULL;
    ret->fingerprint = lag_fingerprint(content->window, UINT64_MAX);
    lag_text_log_init(log, content->window, &intake->options->hints, content->modified,
                      intake->options->record_limit);
    ret->layout = lag_layout_describe(&log->layout);
}

void lag_account_for_text(struct lag_account *account, const char *name,
                          const struct lag_text_log *log, bool is_start)
{
    if (is_start && !log->layout.stamp.form)
        lag_remark(account, LAG_REMARK_UNSTAMPED, 1, name, 0);
    if (is_start && log->layout.date_ambiguous)
        lag_remark(account, LAG_REMARK_AMBIGUOUS_DATE, 1, name, 0);
    lag_remark(account, LAG_REMARK_ODD_STAMP, log->first_odd_line != 0, name, log->first_odd_line);
    if (log->unterminated && !log->window->error)
        lag_remark(account, LAG_REMARK_UNTERMINATED, 1, name, log->lines);
    lag_remark(account, LAG_REMARK_LONG_RECORD, log->cut_count, name, log->first_cut_line);
}

void lag_remark(struct lag_account *account, enum lag_remark_kind kind, uint64_t count,
                const char *name, uint32_t line)
{
    struct lag_remark *remark = &account->remarks[kind];

    if (count && !remark->count) {
        remark->name = lag_duplicate(name);
        remark->line = line;
    }
    remark->count += count;
}

void lag_account_absorb(struct lag_account *into, struct lag_account *from)
{
    lag_for_each (error, &from->errors)
        lag_push(&into->errors, *error);
    from->errors.count = 0;

    for (enum lag_remark_kind kind = 0; kind < LAG_REMARK_KIND_COUNT; kind++)
        lag_remark(into, kind, from->remarks[kind].count, from->remarks[kind].name,
                   from->remarks[kind].line);
    lag_account_deinit(from);
}

char *lag_describe_remark(const struct lag_account *account, enum lag_remark_kind kind)
{
    static const struct {
        const char *before;
        const char *noun;
        const char *after;
        const char *remedy;
    } sentences[LAG_REMARK_KIND_COUNT] = {
        [LAG_REMARK_BINARY] = {"skipped ", "binary file", "", ""},
        [LAG_REMARK_EMPTY] = {"skipped ", "empty file", "", ""},
        [LAG_REMARK_UNTERMINATED] = {"kept the unfinished last line of ", "file", "",
                                     "; if it was cut short in copying, copy it again"},
        [LAG_REMARK_LONG_RECORD] = {"cut ", "record", " at the size limit",
                                    "; --max-record raises it"},
        [LAG_REMARK_UNSTAMPED] =
            {"found no time stamps in ", "file", "",
             "; such records count for templates and objects, but not for timing"},
        [LAG_REMARK_AMBIGUOUS_DATE] = {"took the month to come before the day in ", "file", "",
                                       "; if it does not, give --date-order dmy"},
        [LAG_REMARK_ODD_STAMP] =
            {"read lines with another form of stamp as part of the record before them, in ",
             "place", "", "; give --date-order, or split the file by form"},
        [LAG_REMARK_FILTERED] = {"left out ", "record", " by --since, --until or --where", NULL},
        [LAG_REMARK_CHANGED] = {"could not quote from ", "file", " that changed after the scan",
                                "; read it again to bring the line numbers up to date"},
        [LAG_REMARK_GONE] = {"could not quote from ", "file", " that cannot be read here",
                             "; run where the summary was made to see the lines"},
    };
    const struct lag_remark *remark = &account->remarks[kind];
    lag_buffer text = {0};

    if (!remark->count)
        return NULL;

    lag_append_format(&text, "%s%s%s", sentences[kind].before,
                      lag_say_amount(remark->count, sentences[kind].noun).text,
                      sentences[kind].after);
    if (sentences[kind].remedy) {
        lag_append_format(&text, " (%s%s", remark->count > 1 ? "first: " : "", remark->name);
        if (remark->line)
            lag_append_format(&text, ":%u", remark->line);
        lag_append_format(&text, ")%s", sentences[kind].remedy);
    }
    return lag_buffer_take(&text);
}
