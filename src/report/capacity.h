/* Capacities, for a person and as JSON. The manager's name may be NULL. */
#pragma once

#include "model/capacity.h"
#include "report/output.h"

/* The verdict on each of the first `most` categories, and then their figures. */
void lag_write_capacities(struct lag_output *output, const char *manager,
                          const lag_capacities *categories, size_t most);

void lag_write_window_headings(struct lag_output *output, const char *manager);

/* A line, and the tips that `told` lacks. That then has the window's own. */
void lag_write_capacity_window(struct lag_output *output, const struct lag_capacity *window,
                               bool told[LAG_TIP_COUNT]);

/* The members of an item, without its braces. */
void lag_json_category(struct lag_output *output, const char *manager,
                       const struct lag_capacity *category);
void lag_json_capacity_window(struct lag_output *output, const char *manager,
                              const struct lag_capacity *window);
