/*
 * A line whose header has fields between its stamp and its level, as Ruby's tagged loggers write:
 *
 *     2024-03-25T10:00:00.000Z pid=7 class=Mailer jid=9f2c elapsed=0.4 INFO: done
 */
#pragma once

#include "model/fields.h"

bool lag_is_tagged_line(struct lag_text line);
void lag_read_tagged_line(struct lag_text line, struct lag_fields *fields);
