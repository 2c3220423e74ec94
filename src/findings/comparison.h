/* Before against after: what got slower or quicker, and what is new or gone. */
#pragma once

#include "model/profile.h"

/* The evidence is from `after` alone. The findings come ranked. */
void lag_compare_profiles(const struct lag_profile *before, const struct lag_profile *after,
                          lag_findings *ret);
