/* A coarse clock heaps work up at its ticks, so that far more seems to run at once than could. */
#pragma once

#include "analysis/dataflow/schedule.h"

/* By span: its start, moved by up to two ticks to just after a slot came free and the batch before
 * its own ended. Stated work is not moved. To be freed. */
lag_time *lag_spread_starts(const struct lag_schedule *schedule);
