/* What only a manager, or the Makeflow that runs it, writes to a debug log. */
#include "formats/workflow/debug_log.h"

static const char *const rule_states[LAG_RULE_STATE_COUNT] = {"waiting", "running", "complete",
                                                              "failed", "aborted"};

/* "HOST (ADDRESS)". A rotated log may begin after the worker has connected. */
static struct lag_worker *take_peer(struct lag_workflow_reader *base, struct lag_text *rest)
{
    if (!lag_take_through(rest, " ("))
        return NULL;

    struct lag_text address = lag_text_split(rest, ')');
    lag_take_prefix(rest, ": ");
    return lag_find_worker(base, address) ?: lag_begin_worker(base, address);
}

static void take_exchange(struct lag_debug_reader *reader, bool is_order, struct lag_text rest)
{
    struct lag_worker *worker = take_peer(reader->base, &rest);

    if (!worker)
        return;
    if (is_order)
        lag_take_order(reader, worker->address, rest);
    else if (lag_text_is(rest, "resources"))
        reader->listing_worker = (uint32_t)(worker - reader->base->session->workers.items);
    else
        lag_take_report(reader, worker, rest);
}

static void take_cores(struct lag_debug_reader *reader, struct lag_text rest)
{
    struct lag_workflow_session *session = reader->base->session;
    uint32_t cores;

    if (reader->listing_worker < session->workers.count && lag_take_index(&rest, &cores))
        session->workers.items[reader->listing_worker].cores = cores;
    reader->listing_worker = LAG_NONE;
}

/* "N state change: WAITING (1) to RUNNING (2)" */
static void take_task_state(struct lag_debug_reader *reader, struct lag_text rest)
{
    uint32_t task;

    if (!lag_take_index(&rest, &task) || !lag_take_prefix(&rest, " state change: ") ||
        !lag_take_through(&rest, " to "))
        return;

    struct lag_attempt *attempt = lag_change_task_state(reader->base, task, lag_take_word(&rest));
    if (reader->rule_submitted != LAG_NONE)
        attempt->rule = reader->rule_submitted;
    reader->rule_submitted = LAG_NONE;

    if (reader->missing_input.name) {
        lag_add_trait(reader->base, attempt, LAG_TRAIT_MISSING_INPUT, reader->missing_input.name)
            ->place = reader->missing_input.place;
        lag_push(&reader->base->session->lines,
                 (struct lag_attempt_line){lag_last(&reader->base->session->traits).span,
                                           reader->missing_input.place});
    }
    reader->missing_input.name = NULL;
}

/* "NAME couldn't be accessed: REASON" */
static void take_missing_input(struct lag_debug_reader *reader, struct lag_text rest)
{
    struct lag_text name = lag_take_word(&rest);

    if (lag_text_starts_with(rest, "couldn't be accessed"))
        reader->missing_input = (struct lag_trait){.name = lag_keep_word(reader->base, name),
                                                   .place = reader->base->place};
}

/* "ADDRESS connected", or "HOST (ADDRESS) removed". */
static void take_worker_news(struct lag_debug_reader *reader, struct lag_text rest)
{
    struct lag_workflow_reader *base = reader->base;
    struct lag_worker *worker =
        lag_text_ends_with(rest, ") removed") ? take_peer(base, &rest) : NULL;

    if (worker) {
        worker->end = base->time;
        worker->closing = base->place;
        worker->loss = reader->failed_peer == worker->address ? "its connection broke" : NULL;
    } else if (lag_text_ends_with(rest, " connected")) {
        lag_begin_worker(base, lag_take_word(&rest));
    }
}

static void note_failed_peer(struct lag_debug_reader *reader, struct lag_text rest)
{
    const struct lag_worker *worker = take_peer(reader->base, &rest);

    reader->failed_peer = worker ? worker->address : NULL;
}

/* "command=TEXT", or "N running -> failed". */
static void take_rule_news(struct lag_debug_reader *reader, struct lag_text rest)
{
    struct lag_workflow_reader *base = reader->base;
    bool is_definition = lag_take_prefix(&rest, "command=");
    uint32_t number = (uint32_t)base->session->rules.count;

    reader->rule_submitted = LAG_NONE;
    if (!is_definition && !(lag_take_index(&rest, &number) && lag_take_through(&rest, " -> ")))
        return;

    struct lag_rule *rule = lag_rule_at(base->session, number);
    if (rule && is_definition)
        rule->command = lag_keep_word(base, rest);
    for (int state = 0; rule && !is_definition && state < LAG_RULE_STATE_COUNT; state++) {
        if (lag_text_is(rest, rule_states[state])) {
            rule->state = (enum lag_rule_state)state;
            rule->last_change = base->place;
        }
    }
}

static bool is_farewell(struct lag_text message)
{
    return lag_text_is(message, "manager end") ||
           lag_text_starts_with(message, "deleting queue ") ||
           lag_text_ends_with(message, "): release");
}

void lag_take_manager_line(struct lag_debug_reader *reader, struct lag_text message)
{
    struct lag_workflow_session *session = reader->base->session;

    if (lag_take_command(reader, message))
        return;
    if (is_farewell(message))
        session->closing = reader->base->place;

    bool is_order = lag_take_prefix(&message, "tx to ");
    if (is_order || lag_take_prefix(&message, "rx from "))
        take_exchange(reader, is_order, message);
    else if (lag_take_prefix(&message, "Task "))
        take_task_state(reader, message);
    else if (lag_take_prefix(&message, "worker "))
        take_worker_news(reader, message);
    else if (lag_take_prefix(&message, "cores "))
        take_cores(reader, message);
    else if (lag_take_prefix(&message, "node "))
        take_rule_news(reader, message);
    else if (lag_take_prefix(&message, "set option `task-id' to `"))
        lag_take_index(&message, &reader->rule_submitted);
    else if (lag_take_prefix(&message, "input file "))
        take_missing_input(reader, message);
    else if (lag_take_prefix(&message, "Cannot stat file "))
        lag_note_missing_output(reader, lag_text_split(&message, ':'));
    else if (lag_take_prefix(&message, "Failed to read from worker ") ||
             lag_take_prefix(&message, "Removing worker "))
        note_failed_peer(reader, message);
    else if (lag_take_through(&message, "listening on port "))
        lag_take_integer(&message, &session->port);
}
