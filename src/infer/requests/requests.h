/* From a summary and a program to requests, after lprof. */
#pragma once

#include "model/requests.h"
#include "summary/summary.h"

/* The result borrows both. */
void lag_stitch_requests(const struct lag_summary *summary, const struct lag_program *program,
                         struct lag_requests *ret);
