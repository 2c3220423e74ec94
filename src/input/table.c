#include "input/table.h"

enum {
    SAMPLE_ROWS = 40,
    END = -1,
};

/* On a tie the first wins, since a comma may be a decimal sign. */
static const char separators[] = "\t;,|";

/* How many of the first rows have as many of this separator as the row before, and at least one. */
static size_t count_even_rows(struct lag_text head, char separator)
{
    size_t rows = 0;
    size_t even = 0;
    size_t count = 0;
    size_t before = 0;
    bool is_quoted = false;

    for (size_t i = 0; i < head.size && rows < SAMPLE_ROWS; i++) {
        is_quoted ^= head.data[i] == '"';
        count += !is_quoted && head.data[i] == separator;
        if (is_quoted || (head.data[i] != '\n' && i + 1 < head.size))
            continue;
        even += count && count == before;
        before = count ?: before;
        count = 0;
        rows++;
    }
    return even;
}

void lag_table_init(struct lag_table *table, struct lag_window *window, size_t row_limit)
{
    size_t most = 0;

    *table = (struct lag_table){window, .row_limit = row_limit, .separator = ','};
    for (const char *separator = separators; *separator; separator++) {
        size_t even = count_even_rows(lag_window_text(window), *separator);

        if (even > most) {
            most = even;
            table->separator = *separator;
        }
    }
}

void lag_table_deinit(struct lag_table *table)
{
    free(table->bytes.items);
    free(table->ends.items);
}

static int peek(struct lag_table *table)
{
    while (table->at == table->window->size && !table->window->ended) {
        lag_window_advance(table->window, table->at);
        table->at = 0;
    }
    return table->at < table->window->size ? (uint8_t)table->window->data[table->at] : END;
}

static int take(struct lag_table *table)
{
    if (table->bytes.count + table->ends.count > table->row_limit) {
        table->is_unfinished = true;
        return END;
    }

    int c = peek(table);
    table->at += c != END;
    table->lines += c == '\n';
    return c;
}

/* From after the opening quote to after the closing one. */
static void take_quoted(struct lag_table *table)
{
    for (int c = take(table); c != END; c = take(table)) {
        if (c == '"' && peek(table) != '"')
            return;
        lag_append_char(&table->bytes, (char)(c == '"' ? take(table) : c));
    }
    table->is_unfinished = true;
}

/* Returns what ended it. A quote in the middle of a cell is an ordinary character. */
static int take_cell(struct lag_table *table)
{
    int c = take(table);

    while (c == ' ')
        c = take(table);
    if (c == '"') {
        take_quoted(table);
        c = take(table);
    }
    for (; c != END && c != '\n' && c != table->separator; c = take(table)) {
        if (c != '\r')
            lag_append_char(&table->bytes, (char)c);
    }
    lag_push(&table->ends, (uint32_t)table->bytes.count);
    return c;
}

bool lag_table_next(struct lag_table *table)
{
    table->bytes.count = 0;
    table->ends.count = 0;
    table->line = table->lines + 1;
    if (peek(table) == END)
        return false;

    while (take_cell(table) == table->separator)
        continue;
    return !table->is_unfinished;
}

struct lag_text lag_table_cell(const struct lag_table *table, size_t column)
{
    struct lag_text row = lag_buffer_text(&table->bytes);

    if (column >= table->ends.count)
        return lag_text_head(row, 0);
    return lag_text_trim(lag_text_skip(lag_text_head(row, table->ends.items[column]),
                                       column ? table->ends.items[column - 1] : 0));
}
