/* Asking queries without a backslash before every quote. */
#pragma once

#include "support/harness.h"

/* Backquotes stand for double quotes, in the expression and in what is printed. */
const char *value_of(const char *flags, const char *expression);
