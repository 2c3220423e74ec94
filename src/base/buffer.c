#include "base/buffer.h"

void lag_append_format(lag_buffer *buffer, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    LAG_AUTO_FREE char *text = lag_format_list(format, arguments);
    va_end(arguments);

    lag_append_string(buffer, text);
}

void lag_append_lower(lag_buffer *buffer, struct lag_text text)
{
    for (size_t i = 0; i < text.size; i++)
        lag_append_char(buffer, lag_to_lower(text.data[i]));
}

void lag_append_padded(lag_buffer *buffer, uint64_t number, size_t width)
{
    size_t count = 1;

    for (uint64_t rest = number; rest >= 10; rest /= 10)
        count++;
    count = LAG_MAX(count, width);
    lag_reserve(buffer, buffer->count + count);

    char *digits = buffer->items + buffer->count;
    buffer->count += count;
    for (; count; number /= 10)
        digits[--count] = (char)('0' + number % 10);
}

void lag_append_number(lag_buffer *buffer, uint64_t number)
{
    if (number < 10)
        lag_append_char(buffer, (char)('0' + number));
    else
        lag_append_padded(buffer, number, 1);
}

const char *lag_buffer_string(lag_buffer *buffer)
{
    lag_reserve(buffer, buffer->count + 1);
    buffer->items[buffer->count] = '\0';
    return buffer->items;
}

char *lag_buffer_take(lag_buffer *buffer)
{
    lag_buffer_string(buffer);

    char *string = buffer->items;
    *buffer = (lag_buffer){0};
    return string;
}

void lag_append_latin1(lag_buffer *buffer, uint8_t byte)
{
    lag_append_char(buffer, (char)(0xc0 | byte >> 6));
    lag_append_char(buffer, (char)(0x80 | (byte & 0x3f)));
}
