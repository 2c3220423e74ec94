/*
 * Writing JSON Lines. Commas are placed by looking at what was written last. `key` is NULL inside
 * an array, and for the outermost object.
 */
#pragma once

#include "model/tags.h"
#include "report/output.h"

void lag_json_open(struct lag_output *output, const char *key, char bracket);
void lag_json_close(struct lag_output *output, char bracket);

/* For a number or literal that the caller then appends. */
void lag_json_begin_value(struct lag_output *output);

/* Closes the outermost object and ends its line. Returns whether writing still works. */
bool lag_json_end_item(struct lag_output *output);

/* Bytes that are not UTF-8 are taken for Latin-1. */
void lag_json_text(struct lag_output *output, const char *key, struct lag_text text);

/* For one of the program's own words, which is never masked. NULL gives null. */
void lag_json_word(struct lag_output *output, const char *key, const char *word);

/* For a key that comes from the input too. A number is written as it stands. */
void lag_json_member(struct lag_output *output, struct lag_text key, struct lag_text value,
                     bool is_number);

/* These write null for NULL, an empty text and LAG_NO_TIME. */
void lag_json_string(struct lag_output *output, const char *key, const char *string);
void lag_json_optional_text(struct lag_output *output, const char *key, struct lag_text text);
void lag_json_instant(struct lag_output *output, const char *key, lag_time instant);
void lag_json_seconds(struct lag_output *output, const char *key, lag_time duration);

void lag_json_count(struct lag_output *output, const char *key, uint64_t count);

void lag_json_integer(struct lag_output *output, const char *key, int64_t number);
void lag_json_number(struct lag_output *output, const char *key, double number);

/* From 0 to 1, to twelve places. Far quicker than a number. */
void lag_json_share(struct lag_output *output, const char *key, double share);

/* A key that comes from the input. Its value follows without one. */
void lag_json_key(struct lag_output *output, struct lag_text key);

void lag_json_flag(struct lag_output *output, const char *key, bool flag);

/* An array of the names in a list parted by commas, which may be NULL. */
void lag_json_list(struct lag_output *output, const char *key, const char *list);

/* The field `file`, and `member`, `stream` and `url` where there are any. */
void lag_json_source(struct lag_output *output, const struct lag_source *source);

/* The fields `trace` and `span_id`, unless the id is 0. */
void lag_json_span_ids(struct lag_output *output, struct lag_trace_id trace, uint64_t id);

/* Those of a source, with `line` and `offset`. */
void lag_json_place(struct lag_output *output, const lag_sources *sources, struct lag_place place);
