/*
 * The manifest: one SQLite database, which threads use in turn. docs/custody.md has its tables.
 *
 * A statement is compiled once, and known by the address of its text, so it must be a literal and
 * must not be used within its own loop.
 */
#pragma once

#include <pthread.h>

#include "base/error.h"
#include "base/map.h"
#include "base/text.h"

enum {
    LAG_MANIFEST_VERSION = 1,
};

struct lag_manifest {
    char *path;
    struct sqlite3 *database;
    pthread_mutex_t lock;
    struct lag_map index_of; /* by the address of a text */
    LAG_VECTOR(struct sqlite3_stmt *) statements;
    bool is_changing;
    struct lag_error *error; /* the first of the change in hand */
    uint64_t read_failures;
};

/* It is to be closed in any case, and must not be moved. */
struct lag_error *lag_manifest_open(struct lag_manifest *manifest, const char *folder);
void lag_manifest_close(struct lag_manifest *manifest);

/* The value of a parameter. A zeroed one is NULL. */
struct lag_datum {
    enum {
        LAG_DATUM_NULL,
        LAG_DATUM_INTEGER,
        LAG_DATUM_STRING,
        LAG_DATUM_BYTES,
    } kind;
    int64_t integer;
    struct lag_text text;
};

static inline struct lag_datum lag_sql_integer(int64_t integer)
{
    return (struct lag_datum){LAG_DATUM_INTEGER, integer};
}

/* For the number of a row, where 0 is none. */
static inline struct lag_datum lag_sql_row(int64_t number)
{
    return (struct lag_datum){number ? LAG_DATUM_INTEGER : LAG_DATUM_NULL, number};
}

static inline struct lag_datum lag_sql_string(const char *string)
{
    return (struct lag_datum){string ? LAG_DATUM_STRING : LAG_DATUM_NULL, 0,
                              lag_text_of(string ?: "")};
}

static inline struct lag_datum lag_sql_bytes(struct lag_text bytes)
{
    return (struct lag_datum){bytes.size ? LAG_DATUM_BYTES : LAG_DATUM_NULL, 0, bytes};
}

/* Other threads wait until it is deinitialised. */
struct lag_rows {
    struct lag_manifest *manifest;
    struct sqlite3_stmt *statement; /* NULL after a failure */
};

/* There must be a value for each parameter, which must outlive the rows. */
struct lag_rows lag_select_with(struct lag_manifest *manifest, const char *sql,
                                const struct lag_datum *values);
bool lag_next_row(struct lag_rows *rows);
void lag_rows_deinit(struct lag_rows *rows);

/* The first column of the first row, or 0. It also serves statements that give no rows. */
int64_t lag_execute_with(struct lag_manifest *manifest, const char *sql,
                         const struct lag_datum *values);

#define LAG_AUTO_ROWS LAG_CLEANUP(lag_rows_deinit)
#define LAG_SQL_VALUES(...) ((const struct lag_datum[]){{0}, __VA_ARGS__} + 1)
#define lag_select(manifest, sql, ...) lag_select_with((manifest), sql, LAG_SQL_VALUES(__VA_ARGS__))
#define lag_execute(manifest, sql, ...) \
    lag_execute_with((manifest), sql, LAG_SQL_VALUES(__VA_ARGS__))

/* Texts are borrowed until the next row. NULL gives 0, NULL, and an empty text. */
int64_t lag_column_integer(const struct lag_rows *rows, int column);
const char *lag_column_string(const struct lag_rows *rows, int column);
struct lag_text lag_column_bytes(const struct lag_rows *rows, int column);

/* All between these happens, or with an error none of it. Other threads wait meanwhile. */
void lag_begin_change(struct lag_manifest *manifest);
struct lag_error *lag_end_change(struct lag_manifest *manifest);
