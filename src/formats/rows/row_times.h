/* The times in the fields of rows. */
#pragma once

#include "formats/cells.h"

/*
 * A stamp, or a count from 1970 in the given unit. With a unit of 0 that is told from its size.
 * LAG_NO_TIME for anything else.
 */
lag_time lag_read_row_time(struct lag_cell_clock *clock, struct lag_text text, lag_time unit);

/* That of a name such as "time_ms", else 0. */
lag_time lag_unit_in_name(struct lag_text name);

/* Too small for its unit to be told from its size. */
bool lag_is_small_count(struct lag_text text);

bool lag_is_time_of_day(struct lag_text text);

/* The order that puts two dates closest together, or else the last closest to `near`. */
enum lag_date_order lag_order_of_dates(struct lag_text first, struct lag_text last, lag_time near,
                                       bool *is_sure);
