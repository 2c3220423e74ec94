#include "support/table.h"

static void append_value(lag_buffer *table, const json_t *value)
{
    if (json_is_string(value)) {
        lag_append_string(table, json_string_value(value));
    } else if (value && !json_is_null(value)) {
        LAG_AUTO_FREE char *text =
            json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));

        lag_append_string(table, text);
    }
}

const char *table_of(const char *keys, const char *format, ...)
{
    va_list arguments;
    lag_buffer table = {0};

    va_start(arguments, format);
    const char *command = until_test_ends(lag_format_list(format, arguments));
    va_end(arguments);

    const json_t *items = parse_items(shell_ok("%s", command));
    for (size_t i = 0; i < json_array_size(items); i++) {
        for (struct lag_text rest = lag_text_of(keys); rest.size;) {
            struct lag_text key = lag_text_split(&rest, ' ');

            append_value(&table, json_object_getn(json_array_get(items, i), key.data, key.size));
            lag_append_char(&table, rest.size ? '|' : '\n');
        }
    }
    return until_test_ends(lag_buffer_take(&table));
}

const char *records_in(const char *text, const char *keys, const char *options)
{
    write_file("a.log", lag_text_of(text));
    return table_of(keys, "lagstitch records --json %s a.log", options);
}
