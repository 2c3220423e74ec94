/* Which operation makes a type of request erratic, or steadily slow, and under which attribute. */
#pragma once

#include "model/path.h"

/* The paths must have their types. Erratic operations come first, by the variance that they cause.
 */
void lag_explain_variance(const struct lag_paths *paths, lag_hypotheses *ret);

bool lag_has_high_variance(const struct lag_request_type *type);

/* Fills in the correlate and the excess of a hypothesis that has its type and its share. */
void lag_investigate(const struct lag_paths *paths, struct lag_hypothesis *hypothesis);

/* Splits each type by path. Flagged groups come first, by what they add to their type's variance.
 */
void lag_find_path_groups(const struct lag_paths *paths, lag_path_groups *ret);

/* Only those that are consistently slow, which costs no test of attributes. */
void lag_find_slow_path_groups(const struct lag_paths *paths, lag_path_groups *ret);
