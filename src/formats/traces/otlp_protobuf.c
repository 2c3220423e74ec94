/* OTLP as protobuf: one export request, or many that each follow their length in four bytes. */
#include <float.h>
#include <math.h>
#include <stdio.h>

#include "formats/traces/reader.h"
#include "input/protobuf.h"

enum {
    FRAME_SIZE = 4,
    RESOURCE_SPANS_TAG = 0x0a,
    LONGEST_HEADER = 16,
    LONGEST_NUMBER = 32,
    BYTE_BITS = 8,
    STATUS_ERROR = 2,
};

/* The numbers of the fields, by message. */
enum {
    RESOURCE_SPANS_RESOURCE = 1,
    RESOURCE_SPANS_SCOPE = 2,
    RESOURCE_SPANS_OLD_SCOPE = 1000
};
enum {
    RESOURCE_ATTRIBUTE = 1,
    SCOPE_SPAN = 2
};
enum {
    ATTRIBUTE_KEY = 1,
    ATTRIBUTE_VALUE = 2
};
enum {
    VALUE_STRING = 1,
    VALUE_BOOL = 2,
    VALUE_INTEGER = 3,
    VALUE_DOUBLE = 4
};
enum {
    STATUS_MESSAGE = 2,
    STATUS_CODE = 3
};
enum {
    SPAN_TRACE = 1,
    SPAN_ID = 2,
    SPAN_PARENT = 4,
    SPAN_NAME = 5,
    SPAN_KIND = 6,
    SPAN_START = 7,
    SPAN_END = 8,
    SPAN_ATTRIBUTE = 9,
    SPAN_STATUS = 15,
};

struct decoder {
    struct lag_trace_reading *reading;
    struct lag_tagging *tagging;
    bool is_damaged;
};

static bool next(struct decoder *decoder, struct lag_cursor *cursor, struct lag_wire_field *ret)
{
    bool found = lag_next_wire_field(cursor, ret);

    decoder->is_damaged |= cursor->failed;
    return found;
}

/* With the fewest digits that give it back, and the names of protobuf's JSON for the rest. */
static void write_real(char *into, double real)
{
    if (!isfinite(real)) {
        (void)snprintf(into, LONGEST_NUMBER, "%s%s", real < 0 ? "-" : "",
                       isnan(real) ? "NaN" : "Infinity");
        return;
    }
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        (void)snprintf(into, LONGEST_NUMBER, "%.*g", digits, real);
        if (strtod(into, NULL) == real)
            return;
    }
}

static void add_value(struct decoder *decoder, struct lag_text key, struct lag_wire_field value)
{
    char digits[LONGEST_NUMBER];
    double real;

    memcpy(&real, &value.number, sizeof(real));
    if (value.id == VALUE_INTEGER)
        (void)snprintf(digits, sizeof(digits), "%lld", (long long)value.number);
    else if (value.id == VALUE_DOUBLE)
        write_real(digits, real);

    if (value.id == VALUE_INTEGER || value.id == VALUE_DOUBLE)
        lag_add_tag(decoder->tagging, key, lag_text_of(digits), true);
    else if (value.id == VALUE_BOOL)
        lag_add_tag(decoder->tagging, key, lag_text_of(value.number ? "true" : "false"), false);
    else if (value.id == VALUE_STRING)
        lag_add_tag(decoder->tagging, key, value.bytes, false);
}

static void read_attribute(struct decoder *decoder, struct lag_text bytes)
{
    struct lag_cursor cursor = {bytes};
    struct lag_cursor value = {lag_text_of("")};
    struct lag_text key = lag_text_of("");
    struct lag_wire_field field;

    while (next(decoder, &cursor, &field)) {
        if (field.id == ATTRIBUTE_KEY)
            key = field.bytes;
        else if (field.id == ATTRIBUTE_VALUE)
            value.bytes = field.bytes;
    }
    if (next(decoder, &value, &field))
        add_value(decoder, key, field);
}

static void read_status(struct decoder *decoder, struct lag_text bytes,
                        struct lag_reported_span *span)
{
    struct lag_cursor cursor = {bytes};
    struct lag_wire_field field;

    while (next(decoder, &cursor, &field)) {
        span->failed |= field.id == STATUS_CODE && field.number == STATUS_ERROR;
        if (field.id == STATUS_MESSAGE && field.bytes.size)
            lag_add_tag(decoder->tagging, lag_text_of(LAG_STATUS_MESSAGE_KEY), field.bytes, false);
    }
}

static struct lag_trace_id id_in(struct lag_text bytes)
{
    struct lag_trace_id id = {0};

    for (size_t i = 0; i < bytes.size; i++) {
        uint64_t *half = bytes.size - i > sizeof(id.low) ? &id.high : &id.low;

        *half = *half << BYTE_BITS | (uint8_t)bytes.data[i];
    }
    return id;
}

static void read_span_field(struct decoder *decoder, struct lag_wire_field field,
                            struct lag_reported_span *span)
{
    switch (field.id) {
    case SPAN_TRACE:
        span->trace = id_in(field.bytes);
        break;
    case SPAN_ID:
        span->id = id_in(field.bytes).low;
        break;
    case SPAN_PARENT:
        span->parent = id_in(field.bytes).low;
        break;
    case SPAN_KIND:
        span->role = field.number < LAG_CALL_ROLE_COUNT ? (uint8_t)field.number : LAG_CALL_UNKNOWN;
        break;
    case SPAN_START:
        span->start = lag_trace_time(field.number) ?: LAG_NO_TIME;
        break;
    case SPAN_END:
        span->end = lag_trace_time(field.number) ?: LAG_NO_TIME;
        break;
    case SPAN_ATTRIBUTE:
        read_attribute(decoder, field.bytes);
        break;
    case SPAN_STATUS:
        read_status(decoder, field.bytes, span);
        break;
    default:
        break;
    }
}

static void read_span(struct decoder *decoder, struct lag_text bytes, uint32_t emitter)
{
    const struct lag_window *window = decoder->reading->content->window;
    struct lag_cursor cursor = {bytes};
    struct lag_text name = lag_text_of("");
    struct lag_wire_field field;
    struct lag_reported_span span = {
        .start = LAG_NO_TIME,
        .end = LAG_NO_TIME,
        .place.offset = window->offset + (uint64_t)(bytes.data - window->data),
        .tags.first = lag_next_tag(decoder->tagging),
        .emitter = emitter,
    };

    while (next(decoder, &cursor, &field)) {
        name = field.id == SPAN_NAME ? field.bytes : name;
        read_span_field(decoder, field, &span);
    }
    lag_report_span(decoder->reading, &span, name);
}

/* The resource may come after its spans. */
static uint32_t read_resource(struct decoder *decoder, struct lag_text resource_spans)
{
    uint32_t first_tag = lag_next_tag(decoder->tagging);
    struct lag_cursor outer = {resource_spans};
    struct lag_wire_field field;

    while (next(decoder, &outer, &field)) {
        struct lag_cursor resource = {field.bytes};

        if (field.id != RESOURCE_SPANS_RESOURCE)
            continue;
        while (next(decoder, &resource, &field)) {
            if (field.id == RESOURCE_ATTRIBUTE)
                read_attribute(decoder, field.bytes);
        }
    }
    return lag_add_resource(decoder->tagging, first_tag);
}

static void read_resource_spans(struct lag_trace_reading *reading, struct lag_text bytes)
{
    struct decoder decoder = {reading, &reading->into->tagging};
    uint32_t emitter = read_resource(&decoder, bytes);
    struct lag_cursor outer = {bytes};
    struct lag_wire_field field;

    while (next(&decoder, &outer, &field)) {
        struct lag_cursor scope = {field.bytes};

        if (field.id != RESOURCE_SPANS_SCOPE && field.id != RESOURCE_SPANS_OLD_SCOPE)
            continue;
        while (next(&decoder, &scope, &field)) {
            if (field.id == SCOPE_SPAN && field.bytes.size)
                read_span(&decoder, field.bytes, emitter);
        }
    }
    if (decoder.is_damaged)
        lag_note_fault(&reading->damaged, 0);
}

/* Brings `size` bytes from `*at` on into view, as far as there are any. */
static struct lag_text view(struct lag_window *window, size_t *at, size_t size)
{
    while (window->size - *at < size && !window->ended) {
        lag_window_advance(window, *at);
        *at = 0;
    }
    return lag_text_head(lag_text_skip(lag_window_text(window), *at), size);
}

/* A request holds only field 1, and no length in a frame starts with that field's tag. */
struct lag_error *lag_read_otlp_protobuf(struct lag_trace_reading *reading)
{
    struct lag_window *window = reading->content->window;
    struct lag_cursor header;
    size_t at = 0;

    while (header = (struct lag_cursor){view(window, &at, LONGEST_HEADER)}, header.bytes.size) {
        uint64_t offset = window->offset + at;
        bool is_frame = header.bytes.data[0] != RESOURCE_SPANS_TAG;

        lag_cursor_bytes(&header, is_frame ? FRAME_SIZE : 1);

        uint64_t size = is_frame ? 0 : lag_cursor_varint(&header);
        if (header.failed || (uint8_t)header.bytes.data[0] > RESOURCE_SPANS_TAG)
            return lag_damage_error(reading->content->name, offset, "no OTLP message starts here");
        if (size > reading->value_limit)
            return lag_value_limit_error(reading, offset);
        at += header.offset;

        struct lag_text bytes = view(window, &at, size);
        if (bytes.size < size)
            return window->error ? NULL : lag_damage_error(reading->content->name, offset, NULL);
        if (size)
            read_resource_spans(reading, bytes);
        at += size;
    }
    return NULL;
}

/* A span starts with its two ids, of 16 and 8 bytes. */
static bool has_span_ids(struct lag_text bytes)
{
    static const char trace_field[] = "\x0a\x10";
    static const char span_field[] = "\x12\x08";
    size_t distance = strlen(trace_field) + sizeof(struct lag_trace_id);

    for (; bytes.size > distance; bytes = lag_text_skip(bytes, 1)) {
        if (lag_text_starts_with(bytes, trace_field) &&
            lag_text_starts_with(lag_text_skip(bytes, distance), span_field))
            return true;
    }
    return false;
}

double lag_score_otlp_protobuf(const struct lag_content *content)
{
    struct lag_text head = lag_window_text(content->window);

    return content->binary && head.size > FRAME_SIZE &&
           (head.data[0] == RESOURCE_SPANS_TAG || head.data[FRAME_SIZE] == RESOURCE_SPANS_TAG) &&
           has_span_ids(head);
}
