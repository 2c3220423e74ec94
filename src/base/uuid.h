/* Random identifiers, as RFC 9562 writes those of version 4. */
#pragma once

#include "base/text.h"

enum {
    LAG_UUID_SIZE = 36,
};

/* Empty for none. */
struct lag_uuid {
    char text[LAG_UUID_SIZE + 1];
};

struct lag_uuid lag_new_uuid(void);

/* Only lower case is taken, so an id has one spelling, and is safe as a file's name. */
bool lag_parse_uuid(struct lag_text text, struct lag_uuid *ret);

/* The id that ends "SERVER/logs/ID" or "urn:uuid:ID". False for any other text. */
bool lag_uuid_in_url(struct lag_text url, struct lag_uuid *ret);
