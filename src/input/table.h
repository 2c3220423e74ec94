/* Rows of CSV and its kin, as programs and spreadsheets write them. */
#pragma once

#include "base/buffer.h"
#include "input/window.h"

struct lag_table {
    struct lag_window *window;
    size_t at;
    size_t row_limit;
    char separator;
    uint32_t lines;     /* passed so far */
    uint32_t line;      /* on which the row in hand starts */
    bool is_unfinished; /* that row passed the limit, or a quote in it is never closed */
    lag_buffer bytes;
    lag_indexes ends; /* of its cells in the bytes */
};

/* Tells the separator from the first rows: a tab, a semicolon, a comma or a bar. */
void lag_table_init(struct lag_table *table, struct lag_window *window, size_t row_limit);
void lag_table_deinit(struct lag_table *table);

/* False at the end, and at a row that is unfinished. */
bool lag_table_next(struct lag_table *table);

/* Without quotes and outer blanks, and empty past the row's end. */
struct lag_text lag_table_cell(const struct lag_table *table, size_t column);
