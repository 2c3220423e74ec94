/* What the readers of the several types of log share. Pointers hold until the next of their kind is
 * added. */
#pragma once

#include "formats/text_log.h"
#include "formats/workflow/words.h"
#include "formats/workflow/workflow.h"

struct lag_workflow_reader {
    struct lag_workflow_log *log;
    struct lag_workflow_session *session; /* the latest */
    struct lag_text_log lines;
    struct lag_clock clock;
    struct lag_place place;
    lag_time time;             /* of the latest line that had one */
    struct lag_map attempt_of; /* by task: its latest */
    struct lag_map worker_of;  /* by kept address or id */
};

/* Each type has a test of the head of a file, and a reader. */
bool lag_is_transaction_log(struct lag_text head);
bool lag_is_journal(struct lag_text head);
bool lag_is_console(struct lag_text head);
bool lag_is_rule_file(const char *path, struct lag_text head);
enum lag_workflow_type lag_debug_log_type(struct lag_text head);
enum lag_workflow_type lag_call_trace_type(struct lag_text head);

void lag_read_transactions(struct lag_workflow_reader *reader);
void lag_read_journal(struct lag_workflow_reader *reader);
void lag_read_console(struct lag_workflow_reader *reader);
void lag_read_rule_file(struct lag_workflow_reader *reader);
void lag_read_debug_log(struct lag_workflow_reader *reader);
void lag_read_call_trace(struct lag_workflow_reader *reader);

/* The next line that is not blank. */
bool lag_next_workflow_line(struct lag_workflow_reader *reader, struct lag_text *ret);
void lag_note_damaged_line(struct lag_workflow_reader *reader);

/* The time of the line in hand, as the log gives it in UTC. */
void lag_note_line_time(struct lag_workflow_reader *reader, lag_time time);

/* One pointer for equal texts, which lives as long as the log. NULL for an empty one. */
const char *lag_keep_word(struct lag_workflow_reader *reader, struct lag_text text);

struct lag_workflow_session lag_blank_session(const struct lag_workflow_log *log);
void lag_workflow_session_deinit(struct lag_workflow_session *session);
void lag_begin_session(struct lag_workflow_reader *reader);

struct lag_attempt lag_blank_attempt(uint32_t task);
struct lag_attempt *lag_begin_attempt(struct lag_workflow_reader *reader, uint32_t task);

/* The task's latest, which is begun if it has none. The line is noted as one that tells of it. */
struct lag_attempt *lag_attempt_at(struct lag_workflow_reader *reader, uint32_t task);

/* From the line in hand. */
struct lag_trait *lag_add_trait(struct lag_workflow_reader *reader,
                                const struct lag_attempt *attempt, enum lag_trait_kind kind,
                                const char *name);

struct lag_worker *lag_begin_worker(struct lag_workflow_reader *reader, struct lag_text address);

/* The latest with that address or id, or NULL. */
struct lag_worker *lag_find_worker(struct lag_workflow_reader *reader, struct lag_text name);
void lag_name_worker(struct lag_workflow_reader *reader, struct lag_worker *worker,
                     struct lag_text id);

/* NULL for a number that no workflow reaches. */
struct lag_rule *lag_rule_at(struct lag_workflow_session *session, uint32_t number);

/* A task's states and results have the same words in transaction and debug logs. */
struct lag_attempt *lag_change_task_state(struct lag_workflow_reader *reader, uint32_t task,
                                          struct lag_text state);

/* `result` is a word or its number. */
void lag_take_result(struct lag_workflow_reader *reader, struct lag_attempt *attempt,
                     struct lag_text result, int64_t exit);

/* "SIGSEGV" for 11, or NULL. */
const char *lag_keep_signal(struct lag_workflow_reader *reader, int64_t number);
