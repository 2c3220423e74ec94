/* "2026/12/25 09:08:30.00 PROGRAM[PID]SUBSYSTEM: MESSAGE", and the protocol in the messages. */
#include "formats/workflow/debug_log.h"

enum {
    HEAD_SEARCHED = 64 * 1024,
};

struct header {
    lag_time local_time;
    struct lag_text program;
    int64_t pid;
};

static bool take_field(struct lag_text *rest, const char *before, int64_t most, int *ret)
{
    int64_t number;

    if (!lag_take_prefix(rest, before) || !lag_take_integer(rest, &number) || number < 0 ||
        number > most)
        return false;
    *ret = (int)number;
    return true;
}

static bool take_stamp(struct lag_text *rest, lag_time *ret)
{
    struct lag_date date;
    int hour;
    int minute;
    lag_time seconds;

    if (!take_field(rest, "", LAG_LAST_YEAR, &date.year) ||
        !take_field(rest, "/", 12, &date.month) || !take_field(rest, "/", 31, &date.day) ||
        !take_field(rest, " ", 23, &hour) || !take_field(rest, ":", 59, &minute) ||
        !lag_take_prefix(rest, ":") || !lag_take_seconds(rest, &seconds) || seconds > LAG_HOUR ||
        !lag_date_is_valid(date))
        return false;
    *ret = lag_midnight_of(date) + hour * LAG_HOUR + minute * LAG_MINUTE + seconds;
    return true;
}

/* Older versions leave a blank after the pid. */
static bool take_header(struct lag_text *rest, struct header *ret)
{
    if (!take_stamp(rest, &ret->local_time) || !lag_take_prefix(rest, " "))
        return false;

    ret->program = lag_text_split(rest, '[');
    return !lag_text_has(ret->program, ' ') && lag_take_integer(rest, &ret->pid) &&
           lag_take_prefix(rest, "]") && lag_text_ends_with(lag_take_word(rest), ":");
}

bool lag_is_debug_line(struct lag_text line)
{
    struct header header;

    return take_header(&line, &header);
}

enum lag_workflow_type lag_debug_log_type(struct lag_text head)
{
    struct lag_text rest = head;
    struct lag_text first = lag_text_split(&rest, '\n');
    struct header header;

    head = lag_text_head(head, HEAD_SEARCHED);
    if (!take_header(&first, &header))
        return LAG_WORKFLOW_NONE;
    if (lag_text_listed(header.program, "work_queue_worker vine_worker"))
        return LAG_WORKFLOW_WORKER;

    /* A manager is a library, and logs under the name of whatever program uses it. */
    if (lag_text_listed(header.program, "makeflow vine_manager") ||
        lag_text_contains(head, "wq: Work Queue is listening") ||
        lag_text_contains(head, "wq: tx to ") || lag_text_contains(head, "vine: tx to "))
        return LAG_WORKFLOW_MANAGER;
    return LAG_WORKFLOW_NONE;
}

static struct lag_attempt *described_attempt(const struct lag_debug_reader *reader)
{
    const struct lag_workflow_session *session = reader->base->session;

    return reader->described < session->attempts.count ? &session->attempts.items[reader->described]
                                                       : NULL;
}

bool lag_take_command(struct lag_debug_reader *reader, struct lag_text message)
{
    struct lag_attempt *attempt = reader->awaits_command ? described_attempt(reader) : NULL;

    reader->awaits_command = false;
    if (attempt)
        attempt->command = lag_keep_word(reader->base, message);
    return attempt;
}

static void begin_description(struct lag_debug_reader *reader, const char *worker, uint32_t task)
{
    struct lag_workflow_reader *base = reader->base;
    uint32_t latest = lag_map_get(&base->attempt_of, task);

    if (latest != LAG_NONE && base->session->attempts.items[latest].worker)
        lag_begin_attempt(base, task);

    struct lag_attempt *attempt = lag_attempt_at(base, task);
    attempt->worker = worker;
    attempt->start = base->time;
    attempt->opening = base->place;
    reader->described = (uint32_t)(attempt - base->session->attempts.items);
}

/* "CACHED_NAME NAME FLAGS" */
static void take_file(struct lag_debug_reader *reader, enum lag_trait_kind kind,
                      struct lag_text rest)
{
    const char *cached = lag_keep_word(reader->base, lag_take_word(&rest));
    const char *name = lag_keep_word(reader->base, lag_take_word(&rest));
    uint32_t trait = (uint32_t)reader->base->session->traits.count;

    if (!name)
        return;
    lag_add_trait(reader->base, described_attempt(reader), kind, name);
    if (kind == LAG_TRAIT_OUTPUT) {
        *lag_map_at(&reader->output_of, (uintptr_t)cached, 0) = trait;
        *lag_map_at(&reader->output_of, (uintptr_t)name, 0) = trait;
    }
}

static double take_amount(struct lag_text *rest)
{
    lag_time billionths;

    return lag_take_seconds(rest, &billionths) ? lag_seconds(billionths) : 0;
}

static void describe(struct lag_debug_reader *reader, struct lag_attempt *attempt,
                     struct lag_text verb, struct lag_text rest)
{
    if (lag_text_is(verb, "cmd"))
        reader->awaits_command = true;
    else if (lag_text_is(verb, "category"))
        attempt->category = lag_keep_word(reader->base, rest);
    else if (lag_text_is(verb, "cores"))
        attempt->cores = take_amount(&rest);
    else if (lag_text_is(verb, "memory"))
        attempt->megabytes_of_memory = take_amount(&rest);
    else if (lag_text_is(verb, "disk"))
        attempt->megabytes_of_disk = take_amount(&rest);
    else if (lag_text_is(verb, "infile"))
        take_file(reader, LAG_TRAIT_INPUT, rest);
    else if (lag_text_is(verb, "outfile"))
        take_file(reader, LAG_TRAIT_OUTPUT, rest);
    else if (lag_text_is(verb, "end"))
        reader->described = LAG_NONE;
}

void lag_take_order(struct lag_debug_reader *reader, const char *worker, struct lag_text message)
{
    struct lag_text verb = lag_take_word(&message);
    struct lag_attempt *attempt = described_attempt(reader);
    uint32_t task;

    if (lag_text_is(verb, "task") && lag_take_index(&message, &task))
        begin_description(reader, worker, task);
    else if (attempt)
        describe(reader, attempt, verb, message);
}

void lag_note_missing_output(struct lag_debug_reader *reader, struct lag_text name)
{
    struct lag_workflow_session *session = reader->base->session;
    uint32_t index = lag_map_get(&reader->output_of, (uintptr_t)lag_keep_word(reader->base, name));

    if (index >= session->traits.count)
        return;

    struct lag_trait output = session->traits.items[index];
    struct lag_attempt *attempt = &session->attempts.items[output.span];
    lag_push(&session->lines, (struct lag_attempt_line){output.span, reader->base->place});
    lag_add_trait(reader->base, attempt, LAG_TRAIT_MISSING_OUTPUT, output.name);
}

/*
 * Work Queue: "result RESULT EXIT BYTES MICROSECONDS TASK".
 * TaskVine: "complete RESULT EXIT BYTES BYTES START END [MEGABYTES] TASK".
 */
static void take_result(struct lag_workflow_reader *base, bool has_instants, struct lag_text rest)
{
    struct lag_text last = lag_text_after_last(rest, ' ');
    struct lag_text result = lag_take_word(&rest);
    lag_time start = 0;
    lag_time end;
    int64_t exit;
    int64_t bytes;
    uint32_t task;

    if (!lag_take_index(&last, &task) || !lag_take_integer(&rest, &exit) ||
        !lag_take_integer(&rest, &bytes) ||
        (has_instants &&
         !(lag_take_integer(&rest, &bytes) && lag_take_microseconds(&rest, &start))) ||
        !lag_take_microseconds(&rest, &end) || !rest.size) {
        lag_note_damaged_line(base);
        return;
    }

    struct lag_attempt *attempt = lag_attempt_at(base, task);
    attempt->execution = LAG_MAX(end - start, 0);
    attempt->exited = base->time;
    lag_take_result(base, attempt, result, exit);
}

void lag_take_report(struct lag_debug_reader *reader, struct lag_worker *worker,
                     struct lag_text message)
{
    struct lag_text verb = lag_take_word(&message);

    if (lag_text_listed(verb, "result complete")) {
        take_result(reader->base, lag_text_is(verb, "complete"), message);
    } else if (lag_text_is(verb, "missing")) {
        lag_note_missing_output(reader, lag_take_word(&message));
    } else if (lag_text_listed(verb, "workqueue taskvine")) {
        lag_take_word(&message);
        worker->host = lag_keep_word(reader->base, lag_take_word(&message));
    } else if (lag_text_is(verb, "info") && lag_take_prefix(&message, "worker-id ")) {
        lag_name_worker(reader->base, worker, message);
    } else if (lag_text_is(verb, "resource") && lag_take_prefix(&message, "cores ")) {
        worker->cores = take_amount(&message);
    }
}

static bool is_banner(struct lag_text message)
{
    lag_take_word(&message);
    return lag_take_prefix(&message, "version ") && lag_text_contains(message, "(released ");
}

/* Children of the program write to its log under their own pids, so only a banner starts anew. */
static void take_message(struct lag_debug_reader *reader, const struct header *header,
                         struct lag_text message)
{
    struct lag_workflow_reader *base = reader->base;
    bool is_restart = base->session->pid != header->pid || base->session->attempts.count;

    if (base->session->pid != LAG_UNTOLD && is_restart && is_banner(message)) {
        lag_begin_session(base);
        lag_map_deinit(&reader->output_of);
    }
    if (base->session->pid == LAG_UNTOLD)
        base->session->pid = header->pid;
    lag_note_line_time(base, header->local_time -
                                 lag_zone_offset_at(&base->clock.zone, header->local_time));

    if (base->log->type == LAG_WORKFLOW_WORKER)
        lag_take_worker_line(reader, message);
    else
        lag_take_manager_line(reader, message);
}

static void begin(struct lag_workflow_reader *base)
{
    *(struct lag_debug_reader *)base->state = (struct lag_debug_reader){
        base, .described = LAG_NONE, .rule_submitted = LAG_NONE, .listing_worker = LAG_NONE};
}

static void take_line(struct lag_workflow_reader *base, struct lag_text line)
{
    struct header header;

    if (take_header(&line, &header))
        take_message(base->state, &header, lag_text_trim(line));
}

/* The indexes may outlive their session, so they are checked where they are used. */
static void code(struct lag_workflow_reader *base, struct lag_workflow_coder *coder)
{
    struct lag_debug_reader *reader = base->state;

    lag_code_optional_index(coder, &reader->described);
    lag_code_field(&coder->codec, reader->awaits_command, true);
    lag_code_optional_index(coder, &reader->rule_submitted);
    lag_code_optional_index(coder, &reader->listing_worker);
    lag_code_word(coder, &reader->failed_peer);
    lag_code_word(coder, &reader->missing_input.name);
    lag_code_place(coder, &reader->missing_input.place);
    lag_code_word_map(coder, &reader->output_of, base->session->traits.count);
}

static void deinit(struct lag_workflow_reader *base)
{
    struct lag_debug_reader *reader = base->state;

    lag_map_deinit(&reader->output_of);
}

const struct lag_workflow_dialect lag_debug_log_dialect = {
    sizeof(struct lag_debug_reader), begin, take_line, code, .deinit = deinit,
};
