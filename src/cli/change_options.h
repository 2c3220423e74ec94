/* The changes that `whatif` can try. */
#pragma once

#include "cli/command.h"

extern const struct option change_options[];
