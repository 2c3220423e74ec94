/*
 * The reader of text logs. A line that the layout recognises starts a record, and all others
 * continue one. Lines before the first stamp make one record without a time.
 */
#pragma once

#include "formats/layout.h"
#include "input/window.h"

#define LAG_DEFAULT_RECORD_LIMIT ((size_t)16 << 20)

struct lag_text_log {
    struct lag_window *window;
    struct lag_layout layout;
    size_t record_limit;

    size_t start; /* of the record in the window */
    size_t at;
    uint64_t next_offset;
    struct lag_line_stamp next_stamp;
    bool next_has_header;
    uint32_t lines; /* passed since the start, or since the last move */

    uint64_t cut_count; /* records longer than the limit */
    uint32_t first_cut_line;
    uint32_t first_odd_line; /* that starts with a stamp of another form; or 0 */
    unsigned odd_line_checks;
    bool unterminated; /* the last line has no newline */
};

/* Learns the layout from the window, which stands at the start of the text. */
void lag_text_log_init(struct lag_text_log *log, struct lag_window *window,
                       const struct lag_layout_hints *hints, lag_time modified,
                       size_t record_limit);

/* Moves forward to the first record that starts at or after `offset`. Lines count from there. */
void lag_text_log_move(struct lag_text_log *log, uint64_t offset);

/* False at the end, or when the next record starts at or after `end`. */
bool lag_text_log_next(struct lag_text_log *log, uint64_t end, struct lag_record *ret);
