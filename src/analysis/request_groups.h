/* Summaries of stitched requests. */
#pragma once

#include "model/requests.h"

/* By total time, most first. */
void lag_group_requests(const struct lag_requests *requests, enum lag_request_grouping grouping,
                        lag_request_groups *ret);
