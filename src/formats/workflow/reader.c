#include "formats/workflow/reader.h"

enum {
    MOST_RULES = 1 << 21,
};

static const struct {
    const char *name;
    void (*read)(struct lag_workflow_reader *reader);
} types[] = {
    [LAG_WORKFLOW_TRANSACTIONS] = {"transactions", lag_read_transactions},
    [LAG_WORKFLOW_MANAGER] = {"manager", lag_read_debug_log},
    [LAG_WORKFLOW_JOURNAL] = {"makeflow", lag_read_journal},
    [LAG_WORKFLOW_WORKER] = {"worker", lag_read_debug_log},
    [LAG_WORKFLOW_RULES] = {"workflow", lag_read_rule_file},
    [LAG_WORKFLOW_CONSOLE] = {"console", lag_read_console},
    [LAG_WORKFLOW_STRACE] = {"strace", lag_read_call_trace},
    [LAG_WORKFLOW_LTRACE] = {"ltrace", lag_read_call_trace},
};

const char *lag_workflow_type_name(enum lag_workflow_type type)
{
    return types[type].name;
}

enum lag_workflow_type lag_workflow_type_of(const struct lag_content *content)
{
    struct lag_text head = lag_window_text(content->window);

    if (content->binary || content->origins)
        return LAG_WORKFLOW_NONE;

    head = lag_text_trim(head);
    if (lag_is_transaction_log(head))
        return LAG_WORKFLOW_TRANSACTIONS;
    if (lag_is_journal(head))
        return LAG_WORKFLOW_JOURNAL;
    if (lag_is_console(head))
        return LAG_WORKFLOW_CONSOLE;
    if (lag_is_rule_file(content->member ?: content->file->path, head))
        return LAG_WORKFLOW_RULES;
    return lag_debug_log_type(head) ?: lag_call_trace_type(head);
}

struct lag_workflow_log *lag_read_workflow_log(const struct lag_content *content,
                                               struct lag_clock clock, size_t line_limit,
                                               uint32_t source)
{
    enum lag_workflow_type type = lag_workflow_type_of(content);

    if (!type)
        return NULL;

    struct lag_workflow_log *log = lag_new(struct lag_workflow_log);
    struct lag_workflow_reader reader = {log, .clock = clock, .time = LAG_NO_TIME};

    log->type = type;
    log->source = source;
    log->path = content->member ? lag_format("%s/%s", content->file->path, content->member)
                                : lag_duplicate(content->file->path);
    lag_text_log_init_by_line(&reader.lines, content->window, line_limit);
    lag_begin_session(&reader);
    types[type].read(&reader);

    lag_text_log_deinit(&reader.lines);
    lag_map_deinit(&reader.attempt_of);
    lag_map_deinit(&reader.worker_of);
    return log;
}

void lag_workflow_session_deinit(struct lag_workflow_session *session)
{
    free(session->attempts.items);
    free(session->workers.items);
    free(session->rules.items);
    free(session->traits.items);
    free(session->lines.items);
    free(session->processes.items);
    free(session->files.items);
}

void lag_workflow_logs_deinit(lag_workflow_logs *logs)
{
    lag_for_each (log, logs) {
        lag_for_each (session, &(*log)->sessions)
            lag_workflow_session_deinit(session);
        free((*log)->sessions.items);
        free((*log)->path);
        lag_strings_deinit(&(*log)->strings);
        free(*log);
    }
    lag_vector_deinit(logs);
}

bool lag_next_workflow_line(struct lag_workflow_reader *reader, struct lag_text *ret)
{
    struct lag_record record;

    while (lag_text_log_next(&reader->lines, UINT64_MAX, &record)) {
        if (!lag_text_trim(record.message).size)
            continue;
        reader->place = (struct lag_place){reader->log->source, record.line, record.offset};
        *ret = record.message;
        return true;
    }
    return false;
}

void lag_note_damaged_line(struct lag_workflow_reader *reader)
{
    if (!reader->log->damaged_lines++)
        reader->log->first_damaged_line = reader->place.line;
}

void lag_note_line_time(struct lag_workflow_reader *reader, lag_time time)
{
    struct lag_workflow_session *session = reader->session;

    reader->time = lag_corrected(&reader->clock, time);
    if (session->start == LAG_NO_TIME) {
        session->start = reader->time;
        session->opening = reader->place;
    }
    session->end = LAG_MAX(session->end, reader->time);
    session->last_line = reader->place;
}

const char *lag_keep_word(struct lag_workflow_reader *reader, struct lag_text text)
{
    struct lag_strings *strings = &reader->log->strings;

    return text.size ? lag_string(strings, lag_intern(strings, text)) : NULL;
}

struct lag_workflow_session lag_blank_session(const struct lag_workflow_log *log)
{
    return (struct lag_workflow_session){log, .pid = LAG_UNTOLD, .port = LAG_UNTOLD,
                                         .start = LAG_NO_TIME, .end = LAG_NO_TIME};
}

void lag_begin_session(struct lag_workflow_reader *reader)
{
    lag_push(&reader->log->sessions, lag_blank_session(reader->log));
    reader->session = &lag_last(&reader->log->sessions);
    lag_map_deinit(&reader->attempt_of);
    lag_map_deinit(&reader->worker_of);
}

struct lag_attempt lag_blank_attempt(uint32_t task)
{
    return (struct lag_attempt){
        .task = task,
        .rule = LAG_NONE,
        .pid = LAG_UNTOLD,
        .exit = LAG_UNTOLD,
        .ready = LAG_NO_TIME,
        .start = LAG_NO_TIME,
        .exited = LAG_NO_TIME,
        .end = LAG_NO_TIME,
        .sending = LAG_NO_TIME,
        .execution = LAG_NO_TIME,
        .fetching = LAG_NO_TIME,
    };
}

struct lag_attempt *lag_begin_attempt(struct lag_workflow_reader *reader, uint32_t task)
{
    *lag_map_at(&reader->attempt_of, task, 0) = (uint32_t)reader->session->attempts.count;
    lag_push(&reader->session->attempts, lag_blank_attempt(task));
    return &lag_last(&reader->session->attempts);
}

struct lag_attempt *lag_attempt_at(struct lag_workflow_reader *reader, uint32_t task)
{
    struct lag_workflow_session *session = reader->session;

    if (lag_map_get(&reader->attempt_of, task) == LAG_NONE)
        lag_begin_attempt(reader, task);

    uint32_t index = lag_map_get(&reader->attempt_of, task);
    lag_push(&session->lines, (struct lag_attempt_line){index, reader->place});
    return &session->attempts.items[index];
}

struct lag_trait *lag_add_trait(struct lag_workflow_reader *reader,
                                const struct lag_attempt *attempt, enum lag_trait_kind kind,
                                const char *name)
{
    struct lag_workflow_session *session = reader->session;
    uint32_t index = (uint32_t)(attempt - session->attempts.items);

    lag_push(&session->traits, (struct lag_trait){index, kind, name, NULL, reader->place});
    return &lag_last(&session->traits);
}

static void index_worker(struct lag_workflow_reader *reader, const struct lag_worker *worker,
                         const char *name)
{
    if (name)
        *lag_map_at(&reader->worker_of, (uintptr_t)name, 0) =
            (uint32_t)(worker - reader->session->workers.items);
}

struct lag_worker *lag_begin_worker(struct lag_workflow_reader *reader, struct lag_text address)
{
    struct lag_worker worker = {lag_keep_word(reader, address) ?: "unknown", .start = reader->time,
                                .end = LAG_NO_TIME, .opening = reader->place};

    lag_push(&reader->session->workers, worker);
    index_worker(reader, &lag_last(&reader->session->workers), worker.address);
    return &lag_last(&reader->session->workers);
}

struct lag_worker *lag_find_worker(struct lag_workflow_reader *reader, struct lag_text name)
{
    uint32_t index = lag_map_get(&reader->worker_of, (uintptr_t)lag_keep_word(reader, name));

    return index == LAG_NONE ? NULL : &reader->session->workers.items[index];
}

void lag_name_worker(struct lag_workflow_reader *reader, struct lag_worker *worker,
                     struct lag_text id)
{
    worker->id = lag_keep_word(reader, id);
    index_worker(reader, worker, worker->id);
}

struct lag_rule *lag_rule_at(struct lag_workflow_session *session, uint32_t number)
{
    if (number >= MOST_RULES)
        return NULL;
    while (session->rules.count <= number)
        lag_push(&session->rules, (struct lag_rule){0});
    return &session->rules.items[number];
}
