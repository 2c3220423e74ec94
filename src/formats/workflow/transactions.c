/* The transaction logs of Work Queue and TaskVine: "MICROSECONDS PID NOUN ...". */
#include <stdio.h>

#include "formats/workflow/reader.h"

#define BYTES_A_MEGABYTE (1024.0 * 1024.0)
#define GREATEST_AMOUNT 1e12
#define LONGEST_SECONDS 1e9

static const struct {
    const char *reasons;
    const char *clause;
} losses[] = {
    {"failure unknown", "its connection broke"},
    {"fast_abort", "the manager dropped it for being slow"},
    {"xfer_errors", "the manager dropped it after failed transfers"},
};

static bool take_header(struct lag_text *rest, lag_time *time, int64_t *pid)
{
    return lag_take_microseconds(rest, time) && lag_take_integer(rest, pid);
}

bool lag_is_transaction_log(struct lag_text head)
{
    lag_time time;
    int64_t pid;

    if (lag_text_starts_with(head, "# time manager_pid ") ||
        lag_text_starts_with(head, "# time master_pid "))
        return true;
    return take_header(&head, &time, &pid) && time > LAG_DAY &&
           (lag_take_prefix(&head, " MANAGER ") || lag_take_prefix(&head, " MASTER ") ||
            lag_take_prefix(&head, " WORKER worker-"));
}

/* Resources are written as {"cores":[2,"cores"],...}. 0 if the key is absent. */
static double amount_of(struct lag_text resources, const char *key)
{
    char opening[sizeof("\"time_worker_start\":[")];

    (void)snprintf(opening, sizeof(opening), "\"%s\":[", key);
    if (!lag_take_through(&resources, opening) || !lag_text_has(resources, ']'))
        return 0;

    double amount = strtod(resources.data, NULL);
    return amount > 0 && amount < GREATEST_AMOUNT ? amount : 0;
}

static lag_time duration_of(double seconds)
{
    return seconds > 0 && seconds < LONGEST_SECONDS ? (lag_time)(seconds * LAG_SECOND) : 0;
}

/* Work Queue and TaskVine have their own names for the same figure. */
static double either_amount(struct lag_text resources, const char *key, const char *other_key)
{
    return amount_of(resources, key) + amount_of(resources, other_key);
}

static void take_allocation(struct lag_workflow_reader *reader, struct lag_attempt *attempt,
                            struct lag_text rest)
{
    struct lag_text name = lag_take_word(&rest);
    const struct lag_worker *worker =
        lag_find_worker(reader, name) ?: lag_begin_worker(reader, name);

    attempt->worker = worker->address;
    attempt->cores = amount_of(rest, "cores");
    attempt->megabytes_of_memory = amount_of(rest, "memory");
    attempt->megabytes_of_disk = amount_of(rest, "disk");
    attempt->seconds_allowed = amount_of(rest, "wall_time");
}

static void name_exceeded_limit(struct lag_workflow_reader *reader, struct lag_text exceeded)
{
    lag_traits *traits = &reader->session->traits;

    if (!lag_take_prefix(&exceeded, "{\"") || !traits->count ||
        lag_last(traits).kind != LAG_TRAIT_LIMIT || lag_last(traits).name)
        return;

    struct lag_text key = lag_text_split(&exceeded, '"');
    lag_last(traits).name =
        lag_text_is(key, "wall_time") ? "wall time" : lag_keep_word(reader, key);
}

static void take_figures(struct lag_workflow_reader *reader, struct lag_attempt *attempt,
                         struct lag_text figures)
{
    double began = amount_of(figures, "time_worker_start");

    attempt->sending = duration_of(either_amount(figures, "wq_input_time", "time_input_mgr"));
    attempt->fetching = duration_of(either_amount(figures, "wq_output_time", "time_output_mgr"));
    attempt->bytes = (either_amount(figures, "wq_input_size", "size_input_mgr") +
                      either_amount(figures, "wq_output_size", "size_output_mgr")) *
                     BYTES_A_MEGABYTE;
    if (began > 0)
        attempt->execution = duration_of(amount_of(figures, "time_worker_end") - began);

    /* A task is called running once its inputs have been sent. */
    if (attempt->start != LAG_NO_TIME)
        attempt->start = LAG_MAX(attempt->start - attempt->sending, reader->session->start);
}

static bool take_ending(struct lag_workflow_reader *reader, struct lag_attempt *attempt,
                        struct lag_text rest)
{
    struct lag_text result = lag_take_word(&rest);
    int64_t exit;

    if (!lag_take_integer(&rest, &exit))
        return false;

    lag_take_result(reader, attempt, result, exit);
    name_exceeded_limit(reader, lag_take_word(&rest));
    take_figures(reader, attempt, rest);
    return true;
}

static bool take_task(struct lag_workflow_reader *reader, struct lag_text rest)
{
    uint32_t task;

    if (!lag_take_index(&rest, &task))
        return false;

    struct lag_text state = lag_take_word(&rest);
    struct lag_attempt *attempt = lag_change_task_state(reader, task, state);

    if (lag_text_listed(state, "waiting ready"))
        attempt->category = lag_keep_word(reader, lag_take_word(&rest));
    else if (lag_text_is(state, "RUNNING") && rest.size)
        take_allocation(reader, attempt, rest);
    else if (lag_text_listed(state, "retrieved done") && !attempt->outcome)
        return take_ending(reader, attempt, rest);
    return state.size;
}

static void take_departure(struct lag_workflow_reader *reader, struct lag_worker *worker,
                           struct lag_text reason)
{
    worker->end = reader->time;
    worker->closing = reader->place;
    for (size_t i = 0; i < LAG_COUNT_OF(losses); i++) {
        if (lag_text_listed(reason, losses[i].reasons))
            worker->loss = losses[i].clause;
    }
}

/* Work Queue puts the address before the verb, and TaskVine after it. */
static void take_worker(struct lag_workflow_reader *reader, struct lag_text rest)
{
    struct lag_text id = lag_take_word(&rest);
    struct lag_text verb = lag_take_word(&rest);
    struct lag_text address = lag_text_has(verb, ':') ? verb : lag_text_of("");

    verb = address.size ? lag_take_word(&rest) : verb;
    if (lag_text_is(verb, "CONNECTION"))
        lag_name_worker(reader, lag_begin_worker(reader, address.size ? address : rest), id);

    struct lag_worker *worker = lag_find_worker(reader, address.size ? address : id);
    if (worker && lag_text_is(verb, "RESOURCES"))
        worker->cores = amount_of(rest, "cores");
    else if (worker && lag_text_is(verb, "DISCONNECTION"))
        take_departure(reader, worker, lag_take_word(&rest));
}

static bool take_transaction(struct lag_workflow_reader *reader, struct lag_text rest)
{
    lag_time time;
    int64_t pid;

    if (!take_header(&rest, &time, &pid))
        return false;

    struct lag_text noun = lag_take_word(&rest);
    bool is_manager = lag_text_listed(noun, "manager master");

    if (is_manager && lag_text_contains(rest, "START") && reader->session->start != LAG_NO_TIME)
        lag_begin_session(reader);
    lag_note_line_time(reader, time);
    reader->session->pid = pid;

    if (is_manager && lag_text_contains(rest, "END"))
        reader->session->closing = reader->place;
    else if (lag_text_is(noun, "WORKER"))
        take_worker(reader, rest);
    else if (lag_text_is(noun, "TASK"))
        return take_task(reader, rest);
    return noun.size;
}

static void take_line(struct lag_workflow_reader *reader, struct lag_text line)
{
    if (!lag_text_starts_with(line, "#") && !take_transaction(reader, lag_text_trim(line)))
        lag_note_damaged_line(reader);
}

const struct lag_workflow_dialect lag_transactions_dialect = {.take_line = take_line};
