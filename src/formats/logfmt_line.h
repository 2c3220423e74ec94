/* A line of logfmt, whose values may also stand in single quotes, as Python writes them. */
#pragma once

#include "model/fields.h"

/* As lag_read_logfmt(). */
bool lag_read_logfmt_line(struct lag_text line, lag_buffer *scratch, struct lag_fields *fields);
