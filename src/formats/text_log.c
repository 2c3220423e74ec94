#include "formats/text_log.h"

enum {
    HEADER_REACH = 4096,
    LONGEST_CAUSE = 240,
    MOST_ODD_LINE_CHECKS = 10000,
};

/* Reads on, keeping no more of the current record than the limit. */
static __attribute__((noinline)) bool refill(struct lag_text_log *log)
{
    struct lag_window *window = log->window;
    size_t keep = log->start + log->record_limit + 1;

    if (window->ended)
        return false;

    if (log->at > keep) {
        size_t ahead = window->size - log->at;

        memmove(window->data + keep, window->data + log->at, ahead);
        lag_window_shed(window, keep + ahead);
        log->at = keep;
    }

    size_t done = log->start;
    log->at -= done;
    log->start = 0;
    return lag_window_advance(window, done);
}

static inline void pass_line(struct lag_text_log *log)
{
    struct lag_window *window = log->window;

    log->lines++;
    do {
        const char *newline = memchr(window->data + log->at, '\n', window->size - log->at);

        if (newline) {
            log->at = (size_t)(newline - window->data) + 1;
            return;
        }
        log->at = window->size;
    } while (refill(log));
    log->unterminated = true;
}

/* Looks at the line at the current position. False when there is none. */
static inline bool peek_line(struct lag_text_log *log)
{
    struct lag_window *window = log->window;

    log->next_offset = window->offset + log->at;
    for (;;) {
        if (window->size - log->at < HEADER_REACH)
            refill(log);
        if (log->at == window->size)
            return false;
        if (window->data[log->at])
            break;
        log->at++;
    }

    log->next_has_header =
        lag_layout_starts_record(&log->layout, window->data + log->at, &log->next_stamp);
    return true;
}

void lag_text_log_init(struct lag_text_log *log, struct lag_window *window,
                       const struct lag_layout_hints *hints, lag_time modified, size_t record_limit)
{
    *log = (struct lag_text_log){.window = window,
                                 .record_limit = LAG_MAX(record_limit, (size_t)HEADER_REACH)};
    lag_layout_learn(&log->layout, lag_window_text(window), hints, modified);
    peek_line(log);
}

void lag_text_log_move(struct lag_text_log *log, uint64_t offset)
{
    if (offset <= log->next_offset)
        return;

    /* From the byte before, so that a record starting exactly at the offset is found. */
    log->at = lag_window_reach(log->window, LAG_MAX(offset - 1, log->window->offset));
    do {
        log->start = log->at;
        pass_line(log);
    } while (peek_line(log) && !log->next_has_header);

    log->lines = 0;
    log->unterminated = false;
}

static struct lag_text without_line_end(struct lag_text text)
{
    while (text.size && (uint8_t)text.data[text.size - 1] <= '\r' &&
           text.data[text.size - 1] != '\t')
        text.size--;
    return text;
}

static struct lag_text find_cause(struct lag_text lines)
{
    while (lines.size) {
        struct lag_text line =
            lag_text_head(without_line_end(lag_text_split(&lines, '\n')), LONGEST_CAUSE);

        /* A traceback names its exception at its end. */
        if (!line.size || lag_is_blank(line.data[0]) || lag_text_contains(line, "Traceback"))
            continue;

        struct lag_text name = lag_exception_in(line);
        if (name.size)
            return lag_text_between(name.data, lag_text_end(line));
    }
    return lines;
}

/* Such a line is read as part of the record before it, which the user should hear of. */
static void look_for_odd_stamps(struct lag_text_log *log, struct lag_text lines, uint32_t line)
{
    for (; lines.size && !log->first_odd_line && log->odd_line_checks < MOST_ODD_LINE_CHECKS;
         line++) {
        const char *start = lag_text_split(&lines, '\n').data;

        start += *start == '[';
        if (!lag_is_digit(*start))
            continue;
        log->odd_line_checks++;
        if (lag_is_any_stamp(start))
            log->first_odd_line = line;
    }
}

static void split_message(struct lag_text_log *log, struct lag_record *record,
                          struct lag_text message)
{
    record->message = message;
    record->headline = message;
    if (record->lines == 1)
        return;

    record->headline = without_line_end(lag_text_split(&message, '\n'));
    record->cause = find_cause(message);
    look_for_odd_stamps(log, message, record->line + 1);
}

static const char *clear_header(struct lag_record *record, const char *line)
{
    record->level = LAG_LEVEL_NONE;
    record->host = record->thread = record->context = record->logger = (struct lag_text){line, 0};
    return line;
}

static void read_record(struct lag_text_log *log, struct lag_record *record)
{
    size_t stamp_start = log->next_stamp.start;
    size_t stamp_end = log->next_stamp.end;
    bool has_header = log->next_has_header;

    /* Field by field, since clearing the whole costs a tenth of the scan. */
    record->time = log->next_stamp.time;
    record->cause = lag_text_of("");
    record->offset = log->next_offset;
    record->line = log->lines + 1;

    log->start = log->at;
    do
        pass_line(log);
    while (peek_line(log) && !log->next_has_header);
    record->lines = log->lines + 1 - record->line;

    struct lag_text text = {log->window->data + log->start, log->at - log->start};
    if (text.size > log->record_limit) {
        text.size = log->record_limit;
        if (!log->cut_count++)
            log->first_cut_line = record->line;
    }

    text = without_line_end(text);
    const char *message =
        has_header ? lag_layout_read_header(&log->layout, text.data, stamp_start, stamp_end, record)
                   : clear_header(record, text.data);
    split_message(log, record,
                  lag_text_between(LAG_MIN(message, lag_text_end(text)), lag_text_end(text)));
}

bool lag_text_log_next(struct lag_text_log *log, uint64_t end, struct lag_record *ret)
{
    while (log->at < log->window->size && log->next_offset < end) {
        bool has_header = log->next_has_header;

        read_record(log, ret);
        if (has_header || lag_text_trim(ret->message).size)
            return true;
    }
    return false;
}
