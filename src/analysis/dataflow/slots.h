/* How many slots a resource had, where nothing says so. */
#pragma once

#include "analysis/work.h"

/* The spans are its work, by start. The answer is at least 1. */
uint32_t lag_estimate_slots(const struct lag_work *work, const lag_indexes *spans);
