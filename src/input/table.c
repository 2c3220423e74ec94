#include "input/table.h"

#include "base/bytes.h"

enum {
    SAMPLE_ROWS = 40,
    /* A stray quote must not swallow a file. */
    LONGEST_CELL_OF_MANY_LINES = 64 * 1024,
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
        count += (!is_quoted || separator == '\t') && head.data[i] == separator;
        if (head.data[i] != '\n' && i + 1 < head.size)
            continue;
        is_quoted = false;
        even += count && (count == before || !rows);
        before = count ?: before;
        count = 0;
        rows++;
    }
    return even;
}

char lag_find_separator(struct lag_text head)
{
    size_t most = 0;
    char best = 0;

    for (const char *separator = separators; *separator; separator++) {
        size_t even = count_even_rows(head, *separator);

        if (even > most) {
            most = even;
            best = *separator;
        }
    }
    return best;
}

static inline void add_cell(struct lag_table_row *row, struct lag_text cell)
{
    bool has_margin =
        cell.size && ((uint8_t)cell.data[0] <= ' ' || (uint8_t)cell.data[cell.size - 1] <= ' ');

    lag_push(&row->cells, has_margin ? lag_text_trim(cell) : cell);
}

/* Returns where it stopped: at the end of the row, at a quote, or after the last cell wanted. */
static const char *split_plain(struct lag_text text, char separator, size_t wanted,
                               struct lag_table_row *row)
{
    const char *end = lag_text_end(text);
    const char *cell = text.data;

    for (const char *stride = cell; stride < end && wanted; stride += LAG_STRIDE) {
        lag_bytes bytes = lag_load_bytes(stride);
        unsigned stops =
            lag_match_bits((bytes == (uint8_t)separator) | (bytes == '\n') | (bytes == '"'));

        for (; stops && stride + __builtin_ctz(stops) < end; stops &= stops - 1) {
            const char *at = stride + __builtin_ctz(stops);

            add_cell(row, lag_text_between(cell, at));
            if (*at != separator || row->cells.count == wanted)
                return at;
            cell = at + 1;
        }
    }
    if (wanted)
        add_cell(row, lag_text_between(cell, end));
    return wanted ? end : cell;
}

static const char *find_newline_or_quote(const char *at, const char *end)
{
    for (; at < end; at += 2 * LAG_STRIDE) {
        lag_bytes low = lag_load_bytes(at);
        lag_bytes high = lag_load_bytes(at + LAG_STRIDE);
        unsigned stops = lag_match_bits((low == '\n') | (low == '"')) |
                         lag_match_bits((high == '\n') | (high == '"')) << LAG_STRIDE;

        if (stops)
            return LAG_MIN(at + __builtin_ctz(stops), end);
    }
    return end;
}

static bool is_margin(char c)
{
    return c == ' ' || c == '\r';
}

/* The first quote that is not doubled, or the end. */
static const char *find_closing_quote(const char *at, const char *end)
{
    for (; (at = memchr(at, '"', (size_t)(end - at))); at += 2) {
        if (at + 1 == end || at[1] != '"')
            return at;
    }
    return end;
}

/* The buffer must have room, since earlier cells point into it. */
static void add_quoted(struct lag_table_row *row, struct lag_text inside)
{
    size_t start = row->unquoted.count;

    for (size_t i = 0; i < inside.size; i += inside.data[i] == '"' ? 2 : 1) {
        row->lines += inside.data[i] == '\n';
        row->unquoted.items[row->unquoted.count++] = inside.data[i];
    }
    add_cell(row, lag_text_skip(lag_buffer_text(&row->unquoted), start));
}

/* Returns where the cell ends, or NULL if more text may belong to it. */
static const char *take_cell(struct lag_text text, char separator, bool is_final,
                             struct lag_table_row *row)
{
    const char *end = lag_text_end(text);
    const char *at = lag_skip_while(text.data, end, is_margin);
    const char *reach =
        at + LAG_MIN((size_t)(end - at), row->unquoted.capacity - row->unquoted.count);

    if (at < reach && *at == '"') {
        const char *closing = find_closing_quote(at + 1, reach);
        const char *after = closing < reach ? lag_skip_while(closing + 1, end, is_margin) : NULL;

        if (!after && reach == end && !is_final)
            return NULL;
        if (after && (after == end || *after == separator || *after == '\n')) {
            add_quoted(row, lag_text_between(at + 1, closing));
            return after;
        }
    }

    while (at < end && *at != separator && *at != '\n')
        at++;
    add_cell(row, lag_text_between(text.data, at));
    return at;
}

size_t lag_split_row(struct lag_text text, char separator, bool is_final, size_t wanted,
                     struct lag_table_row *row)
{
    const char *end = lag_text_end(text);

    row->cells.count = 0;
    row->lines = 1;

    const char *stop = find_newline_or_quote(split_plain(text, separator, wanted, row), end);
    if (stop == end)
        return is_final ? text.size : 0;
    if (*stop == '\n')
        return (size_t)(stop + 1 - text.data);

    const char *newline = memchr(stop, '\n', (size_t)(end - stop)) ?: end;
    row->cells.count = 0;
    row->unquoted.count = 0;
    lag_reserve(&row->unquoted, (size_t)(newline - text.data) + LONGEST_CELL_OF_MANY_LINES);
    for (const char *at = text.data;; at++) {
        at = take_cell(lag_text_between(at, end), separator, is_final, row);
        if (!at || (at == end && !is_final))
            return 0;
        if (at == end || *at == '\n')
            return (size_t)(at - text.data) + (at < end);
    }
}

void lag_table_row_deinit(struct lag_table_row *row)
{
    free(row->cells.items);
    free(row->unquoted.items);
}

void lag_table_init(struct lag_table *table, struct lag_window *window, size_t row_limit)
{
    *table = (struct lag_table){window, 0, row_limit,
                                lag_find_separator(lag_window_text(window)) ?: ',', 1};
}

void lag_table_deinit(struct lag_table *table)
{
    lag_table_row_deinit(&table->row);
}

bool lag_table_next(struct lag_table *table)
{
    struct lag_window *window = table->window;

    table->line += table->row.lines;
    for (;;) {
        struct lag_text rest = lag_text_skip(lag_window_text(window), table->at);
        size_t size = lag_split_row(rest, table->separator, window->ended, SIZE_MAX, &table->row);

        table->at += size;
        table->is_unfinished = !size && rest.size > table->row_limit;
        if (size || window->ended || table->is_unfinished)
            return size;
        lag_window_advance(window, table->at);
        table->at = 0;
    }
}
