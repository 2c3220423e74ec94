/*
 * The access log of a web server, in the Common Log Format or one of its extensions:
 *
 *     10.0.0.1 - ann [25/Mar/2024:10:00:00 +0000] "GET /cart HTTP/1.1" 200 512 "-" "curl/8" 0.031
 */
#pragma once

#include "model/fields.h"

bool lag_is_access_line(struct lag_text line);

/* The request is the message. The first bare number after the standard fields is its duration. */
void lag_read_access_line(struct lag_text line, struct lag_fields *fields);
