/* Masks passwords, tokens and whatever else the user names, in text that will be passed on. */
#pragma once

#include "base/buffer.h"
#include "base/regex.h"
#include "base/strings.h"

#define LAG_MASK "[masked]"

struct lag_masker {
    struct lag_regex *usual; /* NULL if the usual secrets are kept */
    struct lag_regex *secret_key;
    struct lag_match *key_match;
    LAG_VECTOR(struct lag_match *) matches;
    struct lag_strings known; /* what was masked once, and could not be mistaken for a word */
    struct lag_strings literals;
    lag_buffer texts[2];
    uint64_t count;
};

/* The user's patterns must outlive the masker. */
void lag_masker_init(struct lag_masker *masker, bool masks_usual, const lag_regexes *patterns);
void lag_masker_deinit(struct lag_masker *masker);

/* The result is borrowed until the next call. */
struct lag_text lag_mask(struct lag_masker *masker, struct lag_text text);

bool lag_mentions_secret_key(struct lag_masker *masker, struct lag_text text);
bool lag_is_secret_key(struct lag_masker *masker, struct lag_text key);

/* From now on. It is for a few, since each costs a search of every text. */
void lag_mask_everywhere(struct lag_masker *masker, struct lag_text secret);

/* For a value that stands apart from its key. */
struct lag_text lag_mask_value(struct lag_masker *masker, struct lag_text key,
                               struct lag_text value);

/* For the value of an environment variable, which may be a secret or hold one. */
struct lag_text lag_mask_variable(struct lag_masker *masker, struct lag_text name,
                                  struct lag_text value);

/* Appends JSON whose strings no longer hold what was masked elsewhere, such as a bare token. */
void lag_append_without_known_secrets(const struct lag_masker *masker, struct lag_text json,
                                      lag_buffer *into);
