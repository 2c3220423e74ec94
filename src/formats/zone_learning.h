/* What only many lines can show: that the word after their stamps is a zone. */
#pragma once

#include "formats/layout.h"

/* For a layout whose stamp is known. Sets `stamp.has_short_offsets` or `unclear_zone`. */
void lag_learn_zone(struct lag_layout *layout, const lag_line_starts *lines);
