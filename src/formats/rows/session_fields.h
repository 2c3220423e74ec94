/* Which fields of a row make a record of a session. */
#pragma once

#include "base/strings.h"
#include "formats/rows/rows.h"
#include "model/session.h"

/* The first of a list of field names. */
enum lag_session_field {
    LAG_FIELD_TIME,
    LAG_FIELD_SESSION,
    LAG_FIELD_DATE,
    LAG_FIELD_TRANSACTION,
    LAG_FIELD_SERVICE,
    LAG_SESSION_FIELD_COUNT,
};

/* "time", as its flag is called. */
const char *lag_session_field_name(enum lag_session_field field);

/* The first rows of an input, field by field. */
struct lag_row_sample {
    struct lag_strings names;
    struct lag_strings values;
    LAG_VECTOR(lag_indexes) columns; /* by name: the values that it had */
    size_t rows;
    bool is_whole; /* it has all the rows that it was given */
};

void lag_sample_rows(struct lag_row_sample *sample, const struct lag_row_layout *layout,
                     struct lag_text head);
void lag_row_sample_deinit(struct lag_row_sample *sample);

/* By its name or its number; LAG_NONE if no row had it. */
uint32_t lag_sampled_column(const struct lag_row_sample *sample, struct lag_text name);

/* The column may be LAG_NONE. Empty if it had no value. */
struct lag_text lag_last_sampled(const struct lag_row_sample *sample, uint32_t column);

/* The likeliest field for that use among those not yet named, or NULL. It is borrowed from the
 * sample. */
const char *lag_propose_field(const struct lag_row_sample *sample, enum lag_session_field field,
                              const lag_field_names *taken);

/* 1 if many transactions have children and none is numbered 0; else 0. */
uint32_t lag_guess_first_position(const struct lag_row_sample *sample, uint32_t column);
