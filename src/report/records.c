#include "report/records.h"

#include "base/units.h"
#include "report/json.h"

enum {
    INSTANT_WIDTH = 24,
    CONTINUATION_INDENT = 4,
};

void lag_put_level(struct lag_output *output, enum lag_level level)
{
    if (level >= LAG_LEVEL_WARN)
        lag_set_style(output, level == LAG_LEVEL_WARN ? LAG_STYLE_YELLOW : LAG_STYLE_RED);
    lag_put(output, "%-5s", lag_level_name(level) ?: "-");
    if (level >= LAG_LEVEL_WARN)
        lag_set_style(output, LAG_STYLE_PLAIN);
}

static void put_message(struct lag_output *output, struct lag_text message)
{
    for (bool first = true; first || message.size; first = false) {
        struct lag_text line = lag_text_split(&message, '\n');

        line.size -= lag_text_ends_with(line, "\r");
        if (!first) {
            lag_end_line(output);
            lag_put_blanks(output, CONTINUATION_INDENT);
        }
        lag_put_safe(output, line, SIZE_MAX);
    }
}

bool lag_write_record(struct lag_output *output, const char *label, size_t label_width,
                      const struct lag_record *record)
{
    lag_set_style(output, LAG_STYLE_DIM);
    if (record->time == LAG_NO_TIME)
        lag_put(output, "%-*s", INSTANT_WIDTH, "-");
    else
        lag_append_instant(&output->pending, record->time);
    lag_set_style(output, LAG_STYLE_PLAIN);

    lag_put_blanks(output, 1);
    lag_put_level(output, record->level);
    lag_put_blanks(output, 1);
    lag_set_style(output, LAG_STYLE_CYAN);

    size_t used = lag_put_name(output, label);
    lag_set_style(output, LAG_STYLE_PLAIN);
    lag_put_blanks(output, 2 + label_width - LAG_MIN(used, label_width));
    put_message(output, record->message);
    return lag_end_line(output);
}

/* A file saved on Windows gives the same message as any other. */
static void write_message(struct lag_output *output, struct lag_text message)
{
    LAG_AUTO_VECTOR lag_buffer clean = {0};

    if (!lag_text_has(message, '\r')) {
        lag_json_text(output, "message", message);
        return;
    }

    for (size_t i = 0; i < message.size; i++) {
        if (!lag_text_starts_with(lag_text_skip(message, i), "\r\n"))
            lag_append_char(&clean, message.data[i]);
    }
    lag_json_text(output, "message", lag_buffer_text(&clean));
}

void lag_write_record_fields(struct lag_output *output, const struct lag_source *source,
                             const struct lag_record *record)
{
    lag_json_open(output, NULL, '{');
    lag_json_instant(output, "time", record->time);
    lag_json_string(output, "level", lag_level_name(record->level));
    lag_json_optional_text(output, "host", record->host);
    lag_json_optional_text(output, "thread", record->thread);
    lag_json_optional_text(output, "context", record->context);
    lag_json_optional_text(output, "logger", record->logger);
    write_message(output, record->message);
    lag_json_source(output, source);
    lag_json_count(output, "line", record->line);
    lag_json_count(output, "offset", record->offset);
    lag_json_count(output, "lines", record->lines);
}

void lag_write_sources(struct lag_output *output, const lag_sources *sources, size_t most)
{
    struct lag_places places = lag_places_of(sources);

    lag_set_style(output, LAG_STYLE_DIM);
    lag_put(output, "%11s  %10s  %s", "RECORDS", "SIZE", "FILE AND LAYOUT");
    lag_set_style(output, LAG_STYLE_PLAIN);
    lag_end_line(output);

    for (size_t i = 0; i < sources->count && i < most; i++) {
        const struct lag_source *source = &sources->items[i];
        LAG_AUTO_FREE char *path = lag_source_path(source);

        lag_put(output, "%11s  %10s  ", lag_say_count(source->records).text,
                lag_say_size((double)source->size).text);
        lag_put_name(output, path + places.shared);
        lag_put_blanks(output, 2);
        lag_set_style(output, LAG_STYLE_DIM);
        lag_put_name(output, source->layout);
        lag_set_style(output, LAG_STYLE_PLAIN);
        lag_end_line(output);
    }
}

void lag_write_sources_json(struct lag_output *output, const lag_sources *sources, size_t most)
{
    for (size_t i = 0; i < sources->count && i < most; i++) {
        const struct lag_source *source = &sources->items[i];

        lag_json_open(output, NULL, '{');
        lag_json_source(output, source);
        lag_json_count(output, "records", source->records);
        lag_json_count(output, "bytes", source->size);
        lag_json_instant(output, "start", source->first);
        lag_json_instant(output, "end", source->last);
        lag_json_string(output, "layout", source->layout);
        lag_json_end_item(output);
    }
}
