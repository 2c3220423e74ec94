/* What the stack traces of Java, Python and Go look like. Each line is judged on its own. */
#pragma once

#include "base/text.h"

/* Whether the line can only be the rest of an earlier one. */
bool lag_continues_record(struct lag_text line);

/* The line, or the part of it, that names the exception or the panic; else empty. */
struct lag_text lag_find_cause(struct lag_text lines);

/* Drops the newline, and any other control characters but tabs, from the end. */
static inline struct lag_text lag_without_line_end(struct lag_text text)
{
    while (text.size && (unsigned char)text.data[text.size - 1] <= '\r' &&
           text.data[text.size - 1] != '\t')
        text.size--;
    return text;
}
