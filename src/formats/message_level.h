/* Levels that stand at the head of a message, where no column or key gives one. */
#pragma once

#include "model/record.h"

/* A level in capitals that opens the text, or follows a stamp there. */
enum lag_level lag_level_at_head(struct lag_text message);

/* Python's default, "ERROR:root:boom". Returns where the message starts, or NULL. */
const char *lag_read_python_header(struct lag_text text, struct lag_record *record);
