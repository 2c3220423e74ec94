/* Which operation makes a type of request erratic, or steadily slow, and under which attribute. */
#pragma once

#include "model/path.h"

/* The paths must have their types. Erratic operations come first, by the variance that they cause.
 */
void lag_explain_variance(const struct lag_paths *paths, lag_hypotheses *ret);
