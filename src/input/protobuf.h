/* The wire format of protocol buffers, one field at a time. */
#pragma once

#include "input/cursor.h"

/* A field that has a length gives its bytes, and any other its number. */
struct lag_wire_field {
    uint64_t id;
    uint64_t number;
    struct lag_text bytes;
};

/* False at the end of the message, or at a fault, which the cursor keeps. */
bool lag_next_wire_field(struct lag_cursor *cursor, struct lag_wire_field *ret);
