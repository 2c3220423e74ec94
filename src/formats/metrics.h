/* Counters from a table with a column of times. docs/traces.md gives the forms. */
#pragma once

#include "formats/cells.h"
#include "formats/text_log.h"
#include "model/counter.h"

struct lag_metrics_reading {
    const struct lag_content *content;
    struct lag_cell_clock clock;
    size_t row_limit;
    struct lag_counters *into;
    struct lag_tally untimed;    /* rows */
    struct lag_tally unreadable; /* cells */
};

/* Consumes the clock. The counters are still to be settled. */
struct lag_error *lag_read_metrics(struct lag_metrics_reading *reading);
