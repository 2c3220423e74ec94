/* A hypothesis in words, for `variance` and for the findings of `diagnose` alike. */
#pragma once

#include "model/path.h"

/* These are to be freed. */
char *lag_hypothesis_title(const struct lag_paths *paths, const struct lag_hypothesis *hypothesis);
char *lag_hypothesis_detail(const struct lag_paths *paths, const struct lag_hypothesis *hypothesis);
