/* What the stack traces of Java, Python and Go look like. Each line is judged on its own. */
#pragma once

#include "base/text.h"

/* Whether the line can only be the rest of an earlier one. */
bool lag_continues_record(struct lag_text line);

/* Whether the line names the exception of a Python traceback with which `before` ends. */
bool lag_closes_traceback(struct lag_text before, struct lag_text line);

/* The line, or the part of it, that names the exception or the panic; else empty. */
struct lag_text lag_find_cause(struct lag_text lines);

/* Drops the newline from the end, with any blanks, blank lines and control characters. */
static inline struct lag_text lag_without_line_end(struct lag_text text)
{
    while (text.size && (unsigned char)text.data[text.size - 1] <= ' ')
        text.size--;
    return text;
}
