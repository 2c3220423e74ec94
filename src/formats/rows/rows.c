#include "formats/rows/rows.h"

#include <endian.h>

#include "base/units.h"
#include "formats/logfmt_line.h"

enum {
    DECIMAL = 10,
    MOST_DIGITS = 19,
    MOST_DIGITS_IN_SECONDS = 11,
    DIGITS_TO_THE_NEXT_UNIT = 3,
    WORD_DIGITS = 8,
    WORD_SCALE = 100000000,
};

#define EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (value))

size_t lag_measure_rows(const struct lag_row_layout *layout, struct lag_text lines, bool is_final)
{
    LAG_CLEANUP(lag_table_row_deinit) struct lag_table_row row = {0};
    size_t whole = 0;

    if (is_final || layout->syntax != LAG_ROWS_TABLE || !lag_text_has(lines, '"'))
        return lines.size;
    for (size_t size = 1; size && whole < lines.size; whole += size)
        size = lag_split_row(lag_text_skip(lines, whole), layout->separator, false, 0, &row);
    return whole;
}

static void read_groups(struct lag_row_reader *reader, const struct lag_regex *pattern)
{
    if (reader->pattern != pattern) {
        if (reader->match)
            lag_match_destroy(reader->match);
        reader->match = lag_match_create(pattern);
        reader->pattern = pattern;
    }
    if (!lag_match_find(reader->match, reader->line, 0))
        return;

    for (unsigned group = 1; group <= lag_regex_group_count(pattern); group++) {
        struct lag_text value = lag_match_group(reader->match, group);

        if (value.data && lag_regex_group_name(pattern, group))
            lag_fields_add(&reader->fields, lag_text_of(lag_regex_group_name(pattern, group)),
                           value);
    }
}

/* The stamp that opens a line is its field "time". */
static void read_keyed(struct lag_row_reader *reader)
{
    const char *start = reader->line.data + lag_text_starts_with(reader->line, "[");
    lag_time time;
    const char *end =
        lag_logfmt_key(reader->line).size
            ? NULL
            : lag_stamp_read_any(&reader->stamp, LAG_DATE_ORDER_ANY, false, start, &time);

    if (end)
        lag_fields_add(&reader->fields, lag_text_of("time"), lag_text_between(start, end));
    lag_read_logfmt_line(reader->line, &reader->scratch, &reader->fields);
}

struct lag_text lag_read_row(struct lag_row_reader *reader, const struct lag_row_layout *layout,
                             struct lag_text *rest)
{
    if (layout->syntax == LAG_ROWS_TABLE) {
        struct lag_text line =
            lag_text_head(*rest, lag_split_row(*rest, layout->separator, true,
                                               layout->columns_wanted, &reader->row));

        *rest = lag_text_skip(*rest, line.size);
        line.size -= lag_text_ends_with(line, "\n");
        reader->lines = reader->row.lines;
        reader->line = line;
        return line;
    }

    reader->line = lag_text_split(rest, '\n');
    reader->line.size -= lag_text_ends_with(reader->line, "\r");
    reader->lines = 1;
    lag_fields_clear(&reader->fields);
    if (layout->syntax == LAG_ROWS_PATTERN)
        read_groups(reader, layout->pattern);
    else if (layout->syntax == LAG_ROWS_KEYED)
        read_keyed(reader);
    else if (lag_text_starts_with(lag_text_trim(reader->line), "{"))
        lag_read_json_object(&reader->json, reader->line, &reader->fields);
    return reader->line;
}

void lag_row_reader_deinit(struct lag_row_reader *reader)
{
    lag_table_row_deinit(&reader->row);
    lag_fields_deinit(&reader->fields);
    lag_json_reader_deinit(&reader->json);
    if (reader->match)
        lag_match_destroy(reader->match);
    free(reader->scratch.items);
}

bool lag_is_no_record(const struct lag_row_reader *reader, const struct lag_row_layout *layout)
{
    struct lag_text line = lag_text_trim(reader->line);

    if (layout->header && lag_text_is(line, layout->header))
        return true;
    while (line.size && (line.data[0] == layout->separator ||
                         (layout->syntax == LAG_ROWS_JSON && lag_is_one_of(line.data[0], "[]"))))
        line = lag_text_skip(line, 1);
    return !line.size;
}

static lag_time unit_by_size(size_t digits)
{
    lag_time unit = LAG_SECOND;

    for (size_t most = MOST_DIGITS_IN_SECONDS; digits > most && unit > 1;
         most += DIGITS_TO_THE_NEXT_UNIT)
        unit /= 1000;
    return unit;
}

/* All at once in a word: neighbours are joined to pairs, those to fours, and those to one. */
static inline bool read_eight_digits(const char *at, uint32_t *ret)
{
    uint64_t word;

    memcpy(&word, at, sizeof(word));
    word = le64toh(word) ^ EACH_BYTE('0');
    if ((word | (word + EACH_BYTE(0x10 - DECIMAL))) & EACH_BYTE(0xf0))
        return false;

    word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
    word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
    *ret = (uint32_t)(word * 10000 + (word >> 32));
    return true;
}

/* False unless it is digits, perhaps with a fraction. */
static bool read_count(struct lag_text text, lag_time unit, lag_time *ret)
{
    const char *end = lag_text_end(text);
    const char *at = text.data;
    uint64_t count = 0;

    for (uint32_t eight; end - at >= WORD_DIGITS && read_eight_digits(at, &eight);
         at += WORD_DIGITS)
        count = count * WORD_SCALE + eight;
    while (at < end && lag_is_digit(*at))
        count = count * DECIMAL + (uint64_t)(*at++ - '0');

    size_t digits = (size_t)(at - text.data);
    if (!digits || (at < end && (!lag_is_one_of(*at, ".,") ||
                                 lag_skip_while(at + 1, end, lag_is_digit) != end)))
        return false;

    unit = unit ?: unit_by_size(digits);
    *ret = LAG_NO_TIME;
    if (digits > MOST_DIGITS || __builtin_mul_overflow(count, (uint64_t)unit, &count) ||
        count > LAG_LATEST_TIME)
        return true;
    while (++at < end) {
        unit /= DECIMAL;
        count += (uint64_t)(unit * (*at - '0'));
    }
    *ret = (lag_time)count;
    return true;
}

lag_time lag_read_row_time(struct lag_cell_clock *clock, struct lag_text text, lag_time unit)
{
    lag_time time;

    if (read_count(text, unit, &time))
        return lag_corrected(&clock->reader.clock, time);
    return lag_read_cell_time(clock, lag_text_head(text, 0), text);
}

lag_time lag_unit_in_name(struct lag_text name)
{
    struct lag_text ending = lag_text_after_last(name, '_');
    const struct lag_unit *unit = ending.size < name.size ? lag_unit_find(ending) : NULL;

    return unit && unit->dimension == LAG_DIMENSION_DURATION && unit->scale <= LAG_SECOND
               ? (lag_time)unit->scale
               : 0;
}
