/* The user's regular expressions, by PCRE2. Threads may share a regex, each with its own match. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "base/vector.h"

struct lag_regex;
struct lag_match;

typedef LAG_VECTOR(struct lag_regex *) lag_regexes;

/* The error says what is wrong and at which column. */
struct lag_error *lag_regex_create(const char *pattern, struct lag_regex **ret);
void lag_regex_destroy(struct lag_regex *regex);

const char *lag_regex_pattern(const struct lag_regex *regex);

/* Groups count from 1, in the order of their opening brackets. */
unsigned lag_regex_group_count(const struct lag_regex *regex);

/* NULL for a group without a name. */
const char *lag_regex_group_name(const struct lag_regex *regex, unsigned group);

struct lag_match *lag_match_create(const struct lag_regex *regex);
void lag_match_destroy(struct lag_match *match);

/* Searches from the byte `from` on. A search that backtracks without end finds nothing. */
bool lag_match_find(struct lag_match *match, struct lag_text text, size_t from);

/* Whether the last search ended that way. */
bool lag_match_gave_up(const struct lag_match *match);

/* Group 0 is all that was found. The data is NULL for a group that took no part. */
struct lag_text lag_match_group(const struct lag_match *match, unsigned group);
