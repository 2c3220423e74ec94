/* --since, --until and --where for traces. A trace is kept or left out whole. */
#pragma once

#include "model/reported.h"
#include "pipeline/reading.h"

/* Keeps the traces in which each filter is met by some span. Returns the spans left out. */
size_t lag_filter_traces(const struct lag_reading_options *options, struct lag_reported *reported);
