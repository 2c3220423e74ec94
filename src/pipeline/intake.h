/*
 * Reading the user's inputs: what to read, how, and the account of what went wrong. One bad file
 * never stops the others.
 */
#pragma once

#include "formats/formats.h"
#include "formats/text_log.h"
#include "model/source.h"

#define LAG_DEFAULT_PART_SIZE ((uint64_t)16 << 20)

enum lag_record_field {
    LAG_FIELD_OF_LEVEL,
    LAG_FIELD_OF_HOST,
    LAG_FIELD_OF_THREAD,
    LAG_FIELD_OF_LOGGER,
    LAG_FIELD_OF_MESSAGE,
};

struct lag_condition {
    enum lag_record_field field;
    const char *pattern; /* a shell pattern, matched in any case */
};

struct lag_reading_options {
    const struct lag_format *format; /* NULL to detect it */
    struct lag_layout_hints hints;
    lag_time since;
    lag_time until;
    LAG_VECTOR(struct lag_condition) conditions;
    lag_patterns excludes;
    unsigned threads;
    size_t record_limit;
    unsigned archive_depth;
    uint64_t part_size; /* larger plain files are shared out among threads */

    struct lag_progress progress;
};

/* What can be remarked on without failing. Each kind is counted, and its first case kept. */
enum lag_remark_kind {
    LAG_REMARK_BINARY,
    LAG_REMARK_EMPTY,
    LAG_REMARK_UNTERMINATED,
    LAG_REMARK_LONG_RECORD,
    LAG_REMARK_UNSTAMPED,
    LAG_REMARK_AMBIGUOUS_DATE,
    LAG_REMARK_ODD_STAMP,
    LAG_REMARK_FILTERED,
    LAG_REMARK_CHANGED,
    LAG_REMARK_GONE,
    LAG_REMARK_KIND_COUNT,
};

struct lag_remark {
    uint64_t count;
    char *name;
    uint32_t line; /* or 0 */
};

struct lag_account {
    lag_errors errors;
    struct lag_remark remarks[LAG_REMARK_KIND_COUNT];
};

struct lag_intake {
    const struct lag_reading_options *options;
    struct lag_files files;
    struct lag_account account;
    uint64_t total_bytes;
    uint64_t bytes_read; /* added to by all threads */
};

void lag_reading_options_init(struct lag_reading_options *options);
void lag_reading_options_deinit(struct lag_reading_options *options);
bool lag_filters_records(const struct lag_reading_options *options);
bool lag_record_passes(const struct lag_reading_options *options, const struct lag_record *record);

/* Finds the files. The options must outlive the intake. */
void lag_intake_init(struct lag_intake *intake, const struct lag_reading_options *options,
                     const char *const *paths, size_t count);
void lag_intake_deinit(struct lag_intake *intake);

/* Opens a file down to its contents, with the user's limits. Errors go to the account. */
void lag_intake_open(struct lag_intake *intake, const struct lag_file *file,
                     struct lag_account *account,
                     bool (*visit)(void *context, struct lag_content *content), void *context);

/* The content's format. NULL, with a remark or an error, when there is nothing to read. */
const struct lag_format *lag_intake_format(const struct lag_intake *intake,
                                           const struct lag_content *content,
                                           struct lag_account *account);

/* Starts on a text log, and fills in who it is. */
void lag_intake_start_text(const struct lag_intake *intake, const struct lag_content *content,
                           struct lag_text_log *log, struct lag_source *ret);

/* Remarks on what the reader met. `is_start` says that it read from the first byte. */
void lag_account_for_text(struct lag_account *account, const char *name,
                          const struct lag_text_log *log, bool is_start);

void lag_remark(struct lag_account *account, enum lag_remark_kind kind, uint64_t count,
                const char *name, uint32_t line);

void lag_account_deinit(struct lag_account *account);

/* Moves all of `from` to the end of `into`. */
void lag_account_absorb(struct lag_account *into, struct lag_account *from);

/* A sentence for the user, to be freed; NULL when there is nothing of that kind. */
char *lag_describe_remark(const struct lag_account *account, enum lag_remark_kind kind);

/* Of the first LAG_FINGERPRINT_SIZE bytes, or of the first `size` if that is fewer. */
uint64_t lag_fingerprint(const struct lag_window *window, uint64_t size);
