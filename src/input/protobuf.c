#include "input/protobuf.h"

enum {
    TYPE_BITS = 3,
    BYTE_BITS = 8,
};

enum wire_type {
    WIRE_VARINT = 0,
    WIRE_FIXED64 = 1,
    WIRE_BYTES = 2,
    WIRE_FIXED32 = 5,
};

static uint64_t little_endian(struct lag_text bytes)
{
    uint64_t number = 0;

    for (size_t i = bytes.size; i-- > 0;)
        number = number << BYTE_BITS | (uint8_t)bytes.data[i];
    return number;
}

bool lag_next_wire_field(struct lag_cursor *cursor, struct lag_wire_field *ret)
{
    if (!lag_cursor_left(cursor))
        return false;

    uint64_t tag = lag_cursor_varint(cursor);
    *ret = (struct lag_wire_field){.id = tag >> TYPE_BITS, .bytes = lag_text_of("")};

    switch (tag & ((1 << TYPE_BITS) - 1)) {
    case WIRE_VARINT:
        ret->number = lag_cursor_varint(cursor);
        break;
    case WIRE_FIXED64:
        ret->number = little_endian(lag_cursor_bytes(cursor, sizeof(uint64_t)));
        break;
    case WIRE_FIXED32:
        ret->number = little_endian(lag_cursor_bytes(cursor, sizeof(uint32_t)));
        break;
    case WIRE_BYTES:
        ret->bytes = lag_cursor_text(cursor);
        break;
    default:
        cursor->failed = true;
    }
    return !cursor->failed;
}
