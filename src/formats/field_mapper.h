/* From fields to a record: the usual keys give its header and message, and the rest stay fields. */
#pragma once

#include "base/strings.h"
#include "formats/stamp.h"
#include "model/fields.h"
#include "model/record.h"

struct lag_field_mapper {
    /* Set by the caller. */
    struct lag_fields fields;
    enum lag_date_order date_order;
    struct lag_stamp_reader stamp;     /* in the form of most times, or in none */
    struct lag_stamp_reader any_stamp; /* for the others */
    bool takes_any_time;               /* under any key, where no usual one has a time */

    struct lag_strings keys; /* those with a role */
    lag_indexes roles;       /* by key */
    lag_indexes ranks;       /* by field: its key among those, or LAG_NONE */
    lag_indexes order;
    lag_buffer key;
    lag_buffer message;
    lag_buffer headline;
};

/* The stamp that would give the record its time; else empty. */
struct lag_text lag_find_time_field(struct lag_field_mapper *mapper);

/*
 * Fills in the message, the fields, and what the record's header lacks. `later_lines` are added to
 * the message. The record's texts are padded, and hold until the fields change.
 */
void lag_map_fields(struct lag_field_mapper *mapper, struct lag_text later_lines,
                    struct lag_record *record);

void lag_field_mapper_deinit(struct lag_field_mapper *mapper);
