/* The identifiers inside a token, such as a path, a URL or a name with a number in it. */
#pragma once

#include <stdint.h>

#include "base/text.h"

enum {
    LAG_MOST_IDENTIFIERS = 8,
};

enum lag_id_form {
    /* These count within one run. */
    LAG_ID_NUMBER, /* "task 7", "task-7", and the 7 of "app-20240325-01/7" */
    LAG_ID_DOTTED, /* "task 7.1", whose key is 7 */
    LAG_ID_INDEX,  /* a number that needs another id beside it; made by inference */
    LAG_ID_NAME,   /* "block_1_3" */

    /* These are the same wherever they stand. */
    LAG_ID_FIELDED, /* a word and fields, one of them long: "attempt_1445062781478_0011_m_5" */
    LAG_ID_OPAQUE,  /* a UUID or a long hexadecimal number */
    LAG_ID_HOST,
};

struct lag_identifier {
    struct lag_text text;
    struct lag_text word;   /* its own noun; if empty, the words around the token supply one */
    struct lag_text folder; /* the path component before it */
    uint64_t number;
    enum lag_id_form form;
    bool embedded;   /* in a path or a longer name, and so not what the message is about */
    bool follows_id; /* a bare number after a fielded or opaque id and a slash */
};

/* Returns how many were found. Their texts lie in the token. */
unsigned lag_find_identifiers(struct lag_text token,
                              struct lag_identifier found[LAG_MOST_IDENTIFIERS]);
