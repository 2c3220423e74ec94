/* Whether a line starts a record, for the lines that the layout alone does not settle. */
#pragma once

#include "formats/text_log.h"

/* `fits_layout` is what the layout says of the line. Sets the log's next stamp and syntax. */
enum lag_opening lag_judge_line(struct lag_text_log *log, struct lag_text line, bool fits_layout);
