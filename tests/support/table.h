/* JSON Lines as a table, so that a test can state all that it expects in one string. */
#pragma once

#include "support/harness.h"

/* A line for each item that the command prints, with the values of the keys parted by '|'. */
const char *table_of(const char *keys, const char *format, ...) LAG_PRINTF(2, 3);

/* The same for the records of this text, which is left in a.log. */
const char *records_in(const char *text, const char *keys, const char *options);
