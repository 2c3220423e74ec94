/* One JSON object to fields, mended if need be. A zeroed reader is ready. */
#pragma once

#include "input/json_parser.h"
#include "model/fields.h"

struct lag_json_reader {
    struct lag_json_parser *parser;
    lag_buffer mended;
};

/*
 * Replaces the fields. Bytes that are not UTF-8 are taken for Latin-1, and a comma may follow the
 * object. When it returns false, the fields are those before the damage. The text must be padded.
 */
bool lag_read_json_object(struct lag_json_reader *reader, struct lag_text text,
                          struct lag_fields *fields);

void lag_json_reader_deinit(struct lag_json_reader *reader);
