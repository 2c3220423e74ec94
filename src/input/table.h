/* Rows of CSV and its kin, as programs and spreadsheets write them. */
#pragma once

#include "base/buffer.h"
#include "input/window.h"

/* A tab, a semicolon, a comma or a bar, going by the first rows. 0 if they have none. */
char lag_find_separator(struct lag_text head);

/* A zeroed row is empty. Its cells lack their quotes and outer blanks. */
struct lag_table_row {
    LAG_VECTOR(struct lag_text) cells; /* borrowed from the text, until the next row */
    lag_buffer unquoted;
    uint32_t lines;
};

/*
 * Splits the first row of the padded text, as far as its first `wanted` cells. Returns its size
 * with the newline, or 0 if more text may still belong to it. A quote that no cell's end closes is
 * an ordinary character.
 */
size_t lag_split_row(struct lag_text text, char separator, bool is_final, size_t wanted,
                     struct lag_table_row *row);

void lag_table_row_deinit(struct lag_table_row *row);

/* Empty past the row's end. */
static inline struct lag_text lag_row_cell(const struct lag_table_row *row, size_t column)
{
    return column < row->cells.count ? row->cells.items[column] : lag_text_of("");
}

/* The rows of a window, one at a time. */
struct lag_table {
    struct lag_window *window;
    size_t at;
    size_t row_limit;
    char separator;
    uint32_t line;      /* on which the row in hand starts */
    bool is_unfinished; /* that row passed the limit */
    struct lag_table_row row;
};

void lag_table_init(struct lag_table *table, struct lag_window *window, size_t row_limit);
void lag_table_deinit(struct lag_table *table);

/* False at the end, and at a row that is unfinished. */
bool lag_table_next(struct lag_table *table);

static inline struct lag_text lag_table_cell(const struct lag_table *table, size_t column)
{
    return lag_row_cell(&table->row, column);
}
