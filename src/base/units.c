#include "base/units.h"

#include <math.h>
#include <stdio.h>

#define KIB 1024.0

/* Logs mean powers of two by KB and MB far more often than not. */
static const struct lag_unit units[] = {
    {"ns", LAG_DIMENSION_DURATION, 1, "ns nanos nanosecond nanoseconds"},
    {"us", LAG_DIMENSION_DURATION, LAG_MICROSECOND,
     "us µs usec usecs micros microsecond microseconds"},
    {"ms", LAG_DIMENSION_DURATION, LAG_MILLISECOND,
     "ms msec msecs millis millisecond milliseconds"},
    {"s", LAG_DIMENSION_DURATION, LAG_SECOND, "s sec secs second seconds"},
    {"min", LAG_DIMENSION_DURATION, LAG_MINUTE, "min mins minute minutes"},
    {"h", LAG_DIMENSION_DURATION, LAG_HOUR, "h hr hrs hour hours"},
    {"B", LAG_DIMENSION_SIZE, 1, "b byte bytes"},
    {"KiB", LAG_DIMENSION_SIZE, KIB, "kb kib"},
    {"MiB", LAG_DIMENSION_SIZE, (KIB * KIB), "mb mib"},
    {"GiB", LAG_DIMENSION_SIZE, (KIB * KIB * KIB), "gb gib"},
    {"TiB", LAG_DIMENSION_SIZE, (KIB * KIB * KIB * KIB), "tb tib"},
    {"%", LAG_DIMENSION_SHARE, 1, "% percent"},
};

const struct lag_unit *lag_unit_find(struct lag_text word)
{
    for (size_t i = 0; i < LAG_COUNT_OF(units); i++) {
        if (lag_text_listed(word, units[i].spellings))
            return &units[i];
    }
    return NULL;
}

bool lag_parse_quantity(const char *text, enum lag_dimension dimension, double *ret)
{
    char *end;
    double number = strtod(text, &end);

    if (!lag_is_digit(text[0]) || !isfinite(number))
        return false;

    struct lag_text word = lag_text_trim(lag_text_of(end));
    if (!word.size) {
        *ret = number;
        return dimension != LAG_DIMENSION_DURATION;
    }

    const struct lag_unit *unit = lag_unit_find(word);
    if (!unit || unit->dimension != dimension)
        return false;
    *ret = number * unit->scale;
    return true;
}

#define SAY(phrase, ...) (void)snprintf((phrase).text, sizeof((phrase).text), __VA_ARGS__)

struct lag_phrase lag_say_count(uint64_t count)
{
    struct lag_phrase digits;
    struct lag_phrase phrase = {0};
    size_t size = 0;

    SAY(digits, "%llu", (unsigned long long)count);
    for (const char *digit = digits.text; *digit; digit++) {
        if (size && strlen(digit) % 3 == 0)
            phrase.text[size++] = ',';
        phrase.text[size++] = *digit;
    }
    return phrase;
}

struct lag_phrase lag_say_duration(lag_time duration)
{
    struct lag_phrase phrase;
    double seconds = lag_seconds(duration);

    if (duration == 0)
        SAY(phrase, "0 s");
    else if (duration > 0 && duration < LAG_MICROSECOND)
        SAY(phrase, "%d ns", (int)duration);
    else if (duration < LAG_MILLISECOND)
        SAY(phrase, "%.2g ms", seconds * 1000);
    else if (duration < LAG_SECOND / 10)
        SAY(phrase, "%.0f ms", seconds * 1000);
    else if (duration < LAG_SECOND)
        SAY(phrase, "%.2f s", seconds);
    else if (duration < 20 * LAG_SECOND)
        SAY(phrase, "%.1f s", seconds);
    else if (duration < 10 * LAG_MINUTE)
        SAY(phrase, "%.0f s", seconds);
    else if (duration < 2 * LAG_HOUR)
        SAY(phrase, "%.0f min", seconds / lag_seconds(LAG_MINUTE));
    else if (duration < 2 * LAG_DAY)
        SAY(phrase, "%.1f h", seconds / lag_seconds(LAG_HOUR));
    else
        SAY(phrase, "%.1f days", seconds / lag_seconds(LAG_DAY));
    return phrase;
}

struct lag_phrase lag_say_size(double bytes)
{
    struct lag_phrase phrase;

    SAY(phrase, "%.0f B", bytes);
    for (size_t i = 0; i < LAG_COUNT_OF(units); i++) {
        if (units[i].dimension == LAG_DIMENSION_SIZE && units[i].scale > 1 &&
            bytes >= units[i].scale)
            SAY(phrase, "%.1f %s", bytes / units[i].scale, units[i].symbol);
    }
    return phrase;
}

struct lag_phrase lag_say_time_of_day(lag_time instant)
{
    LAG_AUTO_VECTOR lag_buffer buffer = {0};
    struct lag_phrase phrase;

    lag_append_time_of_day(&buffer, instant);
    SAY(phrase, "%s", lag_buffer_string(&buffer));
    return phrase;
}

struct lag_phrase lag_say_plural(const char *noun)
{
    struct lag_text word = lag_text_head(lag_text_of(noun), sizeof(struct lag_phrase) / 2);
    struct lag_phrase phrase;
    const char *ending = "s";

    if (lag_text_ends_with(word, "s") || lag_text_ends_with(word, "x") ||
        lag_text_ends_with(word, "ch") || lag_text_ends_with(word, "sh")) {
        ending = "es";
    } else if (word.size > 1 && lag_text_ends_with(word, "y") &&
               !lag_is_one_of(noun[word.size - 2], "aeiou")) {
        ending = "ies";
        word.size--;
    }
    SAY(phrase, "%.*s%s", LAG_TEXT_ARGS(word), ending);
    return phrase;
}

struct lag_phrase lag_say_amount(uint64_t count, const char *noun)
{
    struct lag_phrase plural = lag_say_plural(noun);
    struct lag_phrase phrase;

    SAY(phrase, "%.30s %.60s", lag_say_count(count).text, count == 1 ? noun : plural.text);
    return phrase;
}
