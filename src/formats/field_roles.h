/* What the usual keys of structured records mean, and the levels that they give as numbers. */
#pragma once

#include "base/strings.h"
#include "model/fields.h"
#include "model/record.h"

enum lag_key_role {
    LAG_KEY_TIME,
    LAG_KEY_DATE, /* beside a time of day */
    LAG_KEY_NANOSECONDS,
    LAG_KEY_LEVEL,
    LAG_KEY_MESSAGE,
    LAG_KEY_LOGGER,
    LAG_KEY_THREAD,
    LAG_KEY_HOST,
    LAG_KEY_STACK,
    LAG_KEY_ROLE_COUNT,
};

/* Adds the keys in lower case, the better of two for one role first, and the role of each. */
void lag_list_key_roles(struct lag_strings *keys, lag_indexes *roles);

/* The key and the record's other fields say which scale a number is on. */
enum lag_level lag_level_of_field(struct lag_text key, struct lag_text value,
                                  const struct lag_fields *fields);
