/* The life of a task in Work Queue and TaskVine, and the ways in which it ends. */
#include <signal.h>

#include "formats/workflow/reader.h"

enum {
    SHELL_SIGNAL_BASE = 128,
};

/* Each is spelt as its number in debug logs, and as a word in transaction logs. */
static const struct {
    const char *spellings;
    enum lag_trait_kind kind;
    const char *name;
} bad_results[] = {
    {"1 input_miss input_missing", LAG_TRAIT_MISSING_INPUT},
    {"2 output_miss output_missing", LAG_TRAIT_MISSING_OUTPUT},
    {"8 signal", LAG_TRAIT_SIGNAL},
    {"16 resource_exhaustion", LAG_TRAIT_LIMIT},
    {"24 end_time max_end_time", LAG_TRAIT_LIMIT, "end time"},
    {"48 max_retries", LAG_TRAIT_LIMIT, "retries"},
    {"56 max_wall_time max_walltime", LAG_TRAIT_LIMIT, "wall time"},
    {"64 104 disk_full sandbox_exhaustion", LAG_TRAIT_LIMIT, "disk"},
};

const char *lag_keep_signal(struct lag_workflow_reader *reader, int64_t number)
{
    const char *abbreviation = number > 0 && number < NSIG ? sigabbrev_np((int)number) : NULL;
    LAG_AUTO_FREE char *name = abbreviation ? lag_format("SIG%s", abbreviation) : NULL;

    return name ? lag_keep_word(reader, lag_text_of(name)) : NULL;
}

void lag_take_result(struct lag_workflow_reader *reader, struct lag_attempt *attempt,
                     struct lag_text result, int64_t exit)
{
    bool is_success = lag_text_listed(result, "0 success 4 stdout_miss stdout_missing");
    const char *signal_of_shell =
        exit > SHELL_SIGNAL_BASE ? lag_keep_signal(reader, exit - SHELL_SIGNAL_BASE) : NULL;

    attempt->exit = exit < 0 ? LAG_UNTOLD : exit;
    attempt->outcome = is_success && !exit ? LAG_OUTCOME_OK : LAG_OUTCOME_FAILED;
    if (lag_text_listed(result, "96 cancelled canceled"))
        attempt->outcome = LAG_OUTCOME_CANCELLED;
    if (signal_of_shell)
        lag_add_trait(reader, attempt, LAG_TRAIT_SIGNAL, signal_of_shell)->is_guessed = true;

    for (size_t i = 0; i < LAG_COUNT_OF(bad_results); i++) {
        enum lag_trait_kind kind = bad_results[i].kind;

        if (lag_text_listed(result, bad_results[i].spellings))
            lag_add_trait(reader, attempt, kind,
                          kind == LAG_TRAIT_SIGNAL ? lag_keep_signal(reader, exit)
                                                   : bad_results[i].name);
    }
}

static void finish(struct lag_workflow_reader *reader, struct lag_attempt *attempt)
{
    if (attempt->end != LAG_NO_TIME)
        return;
    attempt->end = reader->time;
    attempt->closing = reader->place;
}

static struct lag_attempt *queue(struct lag_workflow_reader *reader, struct lag_attempt *attempt)
{
    if (attempt->start != LAG_NO_TIME) {
        struct lag_attempt earlier = *attempt;

        attempt->was_put_back = true;
        finish(reader, attempt);
        attempt = lag_begin_attempt(reader, earlier.task);
        attempt->rule = earlier.rule;
        attempt->category = earlier.category;
    }
    attempt->ready = reader->time;
    attempt->arrival = reader->place;
    return attempt;
}

struct lag_attempt *lag_change_task_state(struct lag_workflow_reader *reader, uint32_t task,
                                          struct lag_text state)
{
    struct lag_attempt *attempt = lag_attempt_at(reader, task);

    if (lag_text_listed(state, "waiting ready"))
        return queue(reader, attempt);

    if (lag_text_is(state, "RUNNING")) {
        attempt->start = attempt->start == LAG_NO_TIME ? reader->time : attempt->start;
        attempt->opening = reader->place;
    } else if (lag_text_is(state, "WAITING_RETRIEVAL")) {
        attempt->exited = reader->time;
    } else if (lag_text_listed(state, "retrieved done")) {
        finish(reader, attempt);
    } else if (lag_text_listed(state, "canceled cancelled")) {
        attempt->outcome = attempt->outcome ?: LAG_OUTCOME_CANCELLED;
        finish(reader, attempt);
    }
    return attempt;
}
