#include "server/store/readings.h"

#include "base/hash.h"
#include "server/deflating.h"

/* The last of each kind stays at hand. It is borrowed while the manifest is locked. */
static struct lag_text sample_at(struct lag_store *store, enum lag_reading_kind kind,
                                 int64_t number)
{
    lag_buffer *sample = &store->samples[kind];

    if (!number)
        return lag_text_of("");
    if (store->sample_numbers[kind] == number && !store->manifest.is_changing)
        return lag_buffer_text(sample);

    LAG_AUTO_ROWS struct lag_rows rows = lag_select(
        &store->manifest, "SELECT bytes FROM samples WHERE number = ?", lag_sql_integer(number));

    /* A change may yet be rolled back, and its numbers used again. */
    store->sample_numbers[kind] = store->manifest.is_changing ? 0 : number;
    sample->count = 0;
    if (lag_next_row(&rows))
        lag_inflate(lag_column_bytes(&rows, 0), lag_text_of(""), sample);
    return lag_buffer_text(sample);
}

/* The first sample may be of a trace that had hardly begun, so one that is twice as large replaces
 * it. */
static int64_t choose_sample(struct lag_store *store, enum lag_reading_kind kind, const char *label,
                             struct lag_text bytes)
{
    LAG_AUTO_FREE char *whole_label = lag_format("%d %s", kind, label);
    LAG_AUTO_VECTOR lag_buffer packed = {0};
    struct lag_text sample = lag_text_head(bytes, LAG_DEFLATE_WINDOW);
    int64_t number = lag_execute(
        &store->manifest, "SELECT max(number) FROM samples WHERE label = ? AND size * 2 > ?",
        lag_sql_string(whole_label), lag_sql_integer((int64_t)sample.size));

    if (number)
        return number;
    lag_deflate(sample, lag_text_of(""), &packed);
    return lag_execute(&store->manifest,
                       "INSERT INTO samples (label, size, bytes) VALUES (?, ?, ?) RETURNING number",
                       lag_sql_string(whole_label), lag_sql_integer((int64_t)sample.size),
                       lag_sql_bytes(lag_buffer_text(&packed)));
}

void lag_keep_reading(struct lag_store *store, int64_t log, enum lag_reading_kind kind,
                      const char *label, struct lag_text bytes)
{
    struct lag_manifest *manifest = &store->manifest;
    struct lag_datum hash = lag_sql_integer((int64_t)lag_hash(bytes));
    LAG_AUTO_VECTOR lag_buffer packed = {0};

    if (!bytes.size) {
        lag_execute(manifest, "DELETE FROM readings WHERE log = ? AND kind = ?",
                    lag_sql_integer(log), lag_sql_integer(kind));
        return;
    }
    if (lag_execute(manifest, "SELECT 1 FROM readings WHERE log = ? AND kind = ? AND hash = ?",
                    lag_sql_integer(log), lag_sql_integer(kind), hash))
        return;

    int64_t sample = label ? choose_sample(store, kind, label, bytes) : 0;
    lag_deflate(bytes, sample_at(store, kind, sample), &packed);
    lag_execute(
        manifest,
        "INSERT OR REPLACE INTO readings SELECT number, ?, ?, ?, ? FROM logs WHERE number = ?",
        lag_sql_integer(kind), lag_sql_row(sample), hash, lag_sql_bytes(lag_buffer_text(&packed)),
        lag_sql_integer(log));
}

void lag_recall_reading(struct lag_store *store, int64_t log, enum lag_reading_kind kind,
                        lag_buffer *ret)
{
    LAG_AUTO_ROWS struct lag_rows rows = lag_select(
        &store->manifest, "SELECT sample, bytes FROM readings WHERE log = ? AND kind = ?",
        lag_sql_integer(log), lag_sql_integer(kind));

    ret->count = 0;
    if (lag_next_row(&rows) &&
        !lag_inflate(lag_column_bytes(&rows, 1),
                     sample_at(store, kind, lag_column_integer(&rows, 0)), ret))
        ret->count = 0;
}
