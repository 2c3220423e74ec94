/* Users' text on its way to a terminal, to JSON and to a deposit. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* One line on standard error, in one write. All but printable ASCII is escaped. */
void lag_notify(const char *format, ...) LAG_PRINTF(1, 2);

/* Tells of the error, if any, and of what follows from it. Destroys it. */
void lag_notify_of(struct lag_error *error, const char *consequence);

/* Appends `"key":"value"`. A byte that is not UTF-8 is taken for Latin-1. */
void lag_append_json_member(lag_buffer *into, const char *key, const char *value);

/* As one would type it for bash, and cut if it is very long. To be freed. */
char *lag_quote_command(const char *const *command);
