#include "pipeline/log_properties.h"

#include "formats/workflow/words.h"
#include "report/json.h"

struct writer {
    struct lag_output output;
    const struct lag_workflow_log *log;
    const struct lag_workflow_session *last;
    struct lag_log_context context;
    struct lag_masker *masker;
};

static void put_integer(struct writer *writer, const char *key, int64_t number)
{
    if (number == LAG_UNTOLD)
        lag_json_string(&writer->output, key, NULL);
    else
        lag_json_integer(&writer->output, key, number);
}

static void put_index(struct writer *writer, const char *key, uint32_t index)
{
    put_integer(writer, key, index == LAG_NONE ? LAG_UNTOLD : (int64_t)index);
}

static void put_amount(struct writer *writer, const char *key, double amount)
{
    if (amount > 0)
        lag_json_number(&writer->output, key, amount);
    else
        lag_json_string(&writer->output, key, NULL);
}

static void put_command(struct writer *writer, const char *command)
{
    lag_json_optional_text(&writer->output, "command",
                           lag_mask(writer->masker, lag_text_of(command ?: "")));
}

static lag_time length_of(lag_time start, lag_time end)
{
    return start == LAG_NO_TIME || end == LAG_NO_TIME ? LAG_NO_TIME : end - start;
}

/* "ip:port". A port that is given overrules that of the address. */
static void put_address(struct writer *writer, const char *address, int64_t port)
{
    struct lag_text ip = lag_text_of(address ?: "");
    struct lag_text digits = lag_text_after_last(ip, ':');

    ip.size = digits.size < ip.size ? ip.size - digits.size - 1 : 0;
    if (port == LAG_UNTOLD && ip.size)
        lag_take_integer(&digits, &port);
    lag_json_optional_text(&writer->output, "ip", ip);
    put_integer(writer, "port", port);
}

static void put_life(struct writer *writer)
{
    lag_time start = writer->log->sessions.items[0].start;

    lag_json_instant(&writer->output, "start", start);
    lag_json_instant(&writer->output, "end", writer->last->end);
    lag_json_seconds(&writer->output, "uptime", length_of(start, writer->last->end));
}

static void put_task(struct writer *writer, const struct lag_attempt *attempt, bool failed)
{
    struct lag_output *output = &writer->output;

    lag_json_open(output, NULL, '{');
    put_index(writer, "id", attempt->task);
    put_index(writer, "rule", attempt->rule);
    put_command(writer, attempt->command);
    lag_json_string(output, "category", attempt->category);
    lag_json_string(output, "worker", attempt->worker);
    put_integer(writer, "pid", attempt->pid);
    put_integer(writer, "exit", attempt->exit);
    lag_json_word(output, "outcome",
                  lag_outcome_name(failed ? LAG_OUTCOME_FAILED : attempt->outcome));
    lag_json_instant(output, "start", attempt->start);
    lag_json_instant(output, "end", attempt->end);
    lag_json_seconds(output, "runtime", attempt->execution);
    put_amount(writer, "cores", attempt->cores);
    put_amount(writer, "memory", attempt->megabytes_of_memory);
    put_amount(writer, "disk", attempt->megabytes_of_disk);
    lag_json_close(output, '}');
}

/* An attempt that exits with 0 has still failed if an output is missing. */
static uint64_t put_tasks_of(struct writer *writer, const struct lag_workflow_session *session)
{
    LAG_AUTO_FREE bool *lacks_output = lag_new_array(bool, session->attempts.count);
    uint64_t failures = 0;

    lag_for_each (trait, &session->traits)
        lacks_output[trait->span] |= trait->kind == LAG_TRAIT_MISSING_OUTPUT;
    for (size_t i = 0; i < session->attempts.count; i++) {
        bool failed = lacks_output[i] || session->attempts.items[i].outcome == LAG_OUTCOME_FAILED;

        put_task(writer, &session->attempts.items[i], failed);
        failures += failed;
    }
    return failures;
}

static uint64_t put_tasks(struct writer *writer)
{
    uint64_t failures = 0;

    lag_json_open(&writer->output, "tasks", '[');
    lag_for_each (session, &writer->log->sessions)
        failures += put_tasks_of(writer, session);
    lag_json_close(&writer->output, ']');
    return failures;
}

static void put_connection(struct writer *writer, const struct lag_worker *worker)
{
    lag_json_string(&writer->output, "address", worker->address);
    put_address(writer, worker->address, LAG_UNTOLD);
    lag_json_string(&writer->output, "id", worker->id);
    lag_json_string(&writer->output, "host", worker->host);
    put_amount(writer, "cores", worker->cores);
}

static void put_workers(struct writer *writer)
{
    lag_json_open(&writer->output, "workers", '[');
    lag_for_each (session, &writer->log->sessions) {
        lag_for_each (worker, &session->workers) {
            if (!worker->id && !(worker->cores > 0))
                continue;
            lag_json_open(&writer->output, NULL, '{');
            put_connection(writer, worker);
            lag_json_seconds(&writer->output, "uptime", length_of(worker->start, worker->end));
            lag_json_flag(&writer->output, "lost", worker->loss);
            lag_json_close(&writer->output, '}');
        }
    }
    lag_json_close(&writer->output, ']');
}

/* A manager listens on all addresses, so only its workers know which they used. */
static void put_manager(struct writer *writer)
{
    const char *address = NULL;

    if (writer->context.workflow) {
        lag_for_each (member, &writer->context.workflow->members)
            address = address ?: member->session->manager;
    }
    put_address(writer, address, writer->last->port);
    put_integer(writer, "pid", writer->last->pid);
    put_life(writer);
    put_workers(writer);
    lag_json_count(&writer->output, "failures", put_tasks(writer));
}

static void put_worker(struct writer *writer)
{
    put_connection(writer, writer->last->workers.items ?: &(struct lag_worker){0});
    put_integer(writer, "pid", writer->last->pid);
    lag_json_string(&writer->output, "manager", writer->last->manager);
    put_life(writer);
    lag_json_count(&writer->output, "failures", put_tasks(writer));
}

static void put_words(struct writer *writer, const char *key, const char *words)
{
    lag_json_open(&writer->output, key, '[');
    for (struct lag_text rest = lag_text_of(words ?: ""); rest.size;)
        lag_json_text(&writer->output, NULL, lag_take_word(&rest));
    lag_json_close(&writer->output, ']');
}

/* Returns how many failed for good. */
static uint64_t put_rules(struct writer *writer, const struct lag_workflow_session *session,
                          bool has_states)
{
    static const char *const states[LAG_RULE_STATE_COUNT] = {"waiting", "running", "done", "failed",
                                                             "aborted"};
    uint64_t failures = 0;

    lag_json_open(&writer->output, "rules", '[');
    lag_for_each (rule, &session->rules) {
        lag_json_open(&writer->output, NULL, '{');
        lag_json_count(&writer->output, "id", (uint64_t)(rule - session->rules.items));
        put_command(writer, rule->command);
        lag_json_string(&writer->output, "category", rule->category);
        put_words(writer, "inputs", rule->inputs);
        put_words(writer, "outputs", rule->outputs);
        lag_json_word(&writer->output, "state", has_states ? states[rule->state] : NULL);
        lag_json_close(&writer->output, '}');
        failures += rule->state == LAG_RULE_FAILED;
    }
    lag_json_close(&writer->output, ']');
    return failures;
}

static void put_makeflow(struct writer *writer)
{
    const struct lag_workflow *workflow = writer->context.workflow;

    put_life(writer);
    put_tasks(writer);
    lag_json_count(&writer->output, "failures",
                   put_rules(writer, workflow ? &workflow->whole : writer->last, true));
}

static void put_environment(struct writer *writer)
{
    lag_json_open(&writer->output, "environment", '{');
    lag_for_each (trait, &writer->last->traits) {
        if (trait->kind != LAG_TRAIT_VARIABLE || !trait->value)
            continue;

        struct lag_text name = lag_text_of(trait->name);
        lag_json_member(&writer->output, name,
                        lag_mask_variable(writer->masker, name, lag_text_of(trait->value)), false);
    }
    lag_json_close(&writer->output, '}');
}

static void put_files(struct writer *writer, const char *key, bool are_missing)
{
    lag_json_open(&writer->output, key, '[');
    lag_for_each (file, &writer->last->files) {
        if (are_missing ? file->is_missing : !file->error)
            lag_json_string(&writer->output, NULL, file->path);
    }
    lag_json_close(&writer->output, ']');
}

static uint64_t count_failed_processes(const struct lag_workflow_session *trace)
{
    uint64_t failures = 0;

    lag_for_each (process, &trace->processes)
        failures += process->signal || process->exit > 0;
    return failures;
}

static void put_processes(struct writer *writer)
{
    lag_json_open(&writer->output, "processes", '[');
    lag_for_each (process, &writer->last->processes) {
        lag_json_open(&writer->output, NULL, '{');
        put_integer(writer, "pid", process->pid);
        put_integer(writer, "ppid", process->parent);
        put_command(writer, process->command);
        put_integer(writer, "exit", process->exit);
        lag_json_string(&writer->output, "signal", process->signal);
        lag_json_close(&writer->output, '}');
    }
    lag_json_close(&writer->output, ']');
}

static void put_lists_of_trace(struct writer *writer)
{
    if (!writer->log->lists_later) {
        put_files(writer, "files", false);
        put_files(writer, "missing_files", true);
        put_processes(writer);
        return;
    }
    for (struct lag_text rest = lag_text_of(LAG_LISTS_OF_A_TRACE); rest.size;) {
        lag_json_key(&writer->output, lag_text_split(&rest, ' '));
        lag_json_string(&writer->output, NULL, NULL);
    }
}

static void put_trace(struct writer *writer)
{
    const struct lag_attempt *own = writer->last->attempts.items;
    const struct lag_workflow *workflow = writer->context.workflow;
    const struct lag_attempt *known = own;

    /* Traces that lie alone are numbered only to be told apart. */
    if (workflow && !lag_is_call_trace(workflow->members.items[0].session->log->type))
        known = &workflow->whole.attempts.items[writer->context.member->attempt];

    put_command(writer, own->command ?: known->command);
    put_integer(writer, "pid", own->pid);
    put_integer(writer, "exit", own->exit);
    lag_json_string(&writer->output, "signal", writer->last->processes.items[0].signal);
    lag_json_instant(&writer->output, "start", own->start);
    lag_json_instant(&writer->output, "end", own->end);
    lag_json_seconds(&writer->output, "runtime", own->execution);
    put_index(writer, "task", known->task);
    put_index(writer, "rule", known->rule);
    lag_json_string(&writer->output, "worker", known->worker);
    put_environment(writer);
    put_lists_of_trace(writer);
    lag_json_count(&writer->output, "failures",
                   own->outcome == LAG_OUTCOME_OK ? 0 : count_failed_processes(writer->last));
}

char *lag_log_properties(const struct lag_workflow_log *log, struct lag_log_context context,
                         struct lag_masker *masker)
{
    struct writer writer = {{0}, log, &lag_last(&log->sessions), context, masker};

    lag_json_open(&writer.output, NULL, '{');
    if (lag_is_call_trace(log->type))
        put_trace(&writer);
    else if (log->type == LAG_WORKFLOW_WORKER)
        put_worker(&writer);
    else if (log->type == LAG_WORKFLOW_JOURNAL)
        put_makeflow(&writer);
    else if (log->type == LAG_WORKFLOW_RULES)
        put_rules(&writer, writer.last, false);
    else if (log->type == LAG_WORKFLOW_CONSOLE)
        lag_json_count(&writer.output, "failures", put_tasks(&writer));
    else
        put_manager(&writer);
    lag_json_close(&writer.output, '}');
    return lag_buffer_take(&writer.output.pending);
}
