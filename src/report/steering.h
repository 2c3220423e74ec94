/* What `steer` prints: the forest of hypotheses, and the spans that are worth keeping. */
#pragma once

#include "model/steering.h"
#include "report/output.h"

/* Of the leads that still hold, the `most` weightiest are shown, with the way to them. */
void lag_write_steering(struct lag_output *output, const struct lag_steering *steering,
                        const lag_sources *sources, size_t most);

/* A summary, and then those leads, and after them the ones that no longer hold. */
void lag_write_steering_json(struct lag_output *output, const struct lag_steering *steering,
                             const lag_sources *sources, size_t most);
