#include "server/tools.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "server/sandbox.h"

#define TIME_FOR_A_TRIAL (5 * LAG_SECOND)

enum {
    MOST_STAGES = 8,
    MOST_WORDS = 1000,
    BLOCK_SIZE = 64 * 1024,
    MOST_ERROR_BYTES = 16 * 1024,
    STATUS_CANNOT_RUN = 126,
    STATUS_NOT_FOUND = 127,
};

/* Each descriptor is -1 when it has ended. */
struct run {
    const struct lag_tool_rules *rules;
    struct lag_tool_result *result;
    lag_time start;
    struct lag_sandbox stages[MOST_STAGES];
    size_t started;

    int log;  /* the caller's, which no tool ever holds */
    int feed; /* to the first stage */
    int output;
    int errors;
    lag_buffer block;
    struct lag_text unfed; /* of the block */
};

static const char *name_of(const char *tool)
{
    return lag_text_after_last(lag_text_of(tool), '/').data;
}

/* The owner's entry that the caller's word selects, or NULL. */
static const char *select_tool(const struct lag_tool_rules *rules, const char *word)
{
    lag_for_each (tool, &rules->allowed) {
        if (strcmp(word, *tool) == 0 || strcmp(word, name_of(*tool)) == 0)
            return *tool;
    }
    return NULL;
}

static struct lag_error *refuse_tool(const struct lag_tool_rules *rules, const char *word)
{
    LAG_AUTO_VECTOR lag_buffer names = {0};

    lag_for_each (tool, &rules->allowed)
        lag_append_format(&names, "%s%s", names.count ? ", " : "", name_of(*tool));
    return lag_error_create("the tool \"%s\" is not allowed on this server, which allows %s; its "
                            "owner can add one with --allow-tool",
                            word, names.count ? lag_buffer_string(&names) : "none");
}

struct lag_error *lag_check_tool_chain(const struct lag_tool_rules *rules,
                                       const lag_tool_chain *chain)
{
    if (!chain->count)
        return lag_error_create("there is no tool to run; name one, with its arguments");
    if (chain->count > MOST_STAGES)
        return lag_error_create("the pipeline has %zu stages; use at most %d", chain->count,
                                MOST_STAGES);

    lag_for_each (words, chain) {
        if (!words->count)
            return lag_error_create("a stage of the pipeline is empty; name a tool in each");
        if (words->count > MOST_WORDS)
            return lag_error_create("a stage of the pipeline has %zu words; use at most %d",
                                    words->count, MOST_WORDS);
        if (!select_tool(rules, words->items[0]))
            return refuse_tool(rules, words->items[0]);
    }
    return NULL;
}

static void end_stream(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

static struct lag_error *make_pipe(int *reading, int *writing)
{
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) != 0)
        return lag_error_from_errno(errno, "make a pipe for", "the tools");
    *reading = ends[0];
    *writing = ends[1];
    return NULL;
}

/* It takes over the output so far as its input. */
static struct lag_error *start_stage(struct run *run, const lag_arguments *words, int errors)
{
    const char *tool = select_tool(run->rules, words->items[0]);
    LAG_AUTO_FREE char *program = lag_find_tool(tool);
    struct lag_sandbox_streams streams = {run->output, -1, errors};

    if (!program)
        return lag_error_create("--allow-tool %s: there is no such program; give the name of one "
                                "in " LAG_TOOL_FOLDERS
                                ", or the absolute path of an executable file",
                                tool);

    struct lag_error *error = make_pipe(&run->output, &streams.output);
    if (error)
        return error;

    error = lag_start_sandbox(program, words->items + 1, words->count - 1, streams,
                              &run->stages[run->started]);
    run->started += !error;
    close(streams.input);
    close(streams.output);
    return error;
}

static struct lag_error *start_stages(struct run *run, const lag_tool_chain *chain)
{
    LAG_CLEANUP(end_stream) int errors = -1;
    struct lag_error *error =
        make_pipe(&run->output, &run->feed) ?: make_pipe(&run->errors, &errors);

    if (!error && fcntl(run->feed, F_SETFL, O_NONBLOCK) != 0)
        error = lag_error_from_errno(errno, "make a pipe for", "the tools");
    lag_for_each (words, chain)
        error = error ?: start_stage(run, words, errors);
    return error;
}

static struct lag_error *read_log(struct run *run)
{
    lag_reserve(&run->block, (size_t)BLOCK_SIZE);

    ssize_t count = read(run->log, run->block.items, BLOCK_SIZE);
    if (count < 0)
        return errno == EINTR || errno == EAGAIN ? NULL
                                                 : lag_error_from_errno(errno, "read", "the log");
    run->unfed = (struct lag_text){run->block.items, (size_t)count};
    if (!count)
        end_stream(&run->feed);
    return NULL;
}

/* A tool is free to stop reading. */
static void feed_tool(struct run *run)
{
    ssize_t count = write(run->feed, run->unfed.data, run->unfed.size);

    if (count >= 0)
        run->unfed = lag_text_skip(run->unfed, (size_t)count);
    else if (errno != EINTR && errno != EAGAIN)
        end_stream(&run->feed);
}

/* Returns whether bytes beyond the limit were dropped. */
static bool collect(int *descriptor, lag_buffer *into, size_t limit)
{
    lag_reserve(into, into->count + BLOCK_SIZE);

    ssize_t count = TEMP_FAILURE_RETRY(read(*descriptor, into->items + into->count, BLOCK_SIZE));
    if (count <= 0) {
        end_stream(descriptor);
        return false;
    }

    size_t size = into->count + (size_t)count;
    into->count = LAG_MIN(size, limit);
    return size > limit;
}

static struct lag_error *move_bytes(struct run *run, lag_time patience)
{
    struct pollfd feeding = run->unfed.size
                                ? (struct pollfd){run->feed, POLLOUT}
                                : (struct pollfd){run->feed < 0 ? -1 : run->log, POLLIN};
    struct pollfd streams[] = {{run->output, POLLIN}, {run->errors, POLLIN}, feeding};
    int milliseconds = (int)LAG_MIN(patience / LAG_MILLISECOND + 1, INT_MAX);

    if (poll(streams, LAG_COUNT_OF(streams), milliseconds) < 0)
        return errno == EINTR ? NULL : lag_error_from_errno(errno, "wait for", "the tools");

    if (streams[0].revents)
        run->result->was_cut =
            collect(&run->output, &run->result->output, run->rules->output_limit);
    if (streams[1].revents)
        collect(&run->errors, &run->result->errors, MOST_ERROR_BYTES);
    if (streams[2].revents && !run->unfed.size)
        return read_log(run);
    if (streams[2].revents)
        feed_tool(run);
    return NULL;
}

/* Bubblewrap holds standard error for as long as its tool runs, so that stream ends last. */
static struct lag_error *attend(struct run *run)
{
    struct lag_error *error = NULL;

    while (!error && !run->result->was_cut && (run->output >= 0 || run->errors >= 0)) {
        lag_time patience = run->rules->time_limit - (lag_now() - run->start);

        run->result->timed_out = patience <= 0;
        if (run->result->timed_out)
            break;
        error = move_bytes(run, patience);
    }
    return error;
}

/* Returns whether every tool ran to its own end. */
static bool end_stages(struct run *run, bool by_force)
{
    bool all_ran = true;

    for (size_t i = 0; by_force && i < run->started; i++)
        lag_kill_sandbox(&run->stages[i]);
    for (size_t i = 0; i < run->started; i++) {
        bool is_last = i + 1 == run->started;
        int status;

        all_ran &= lag_wait_for_sandbox(&run->stages[i], &status);
        if (status && (is_last || status != LAG_SIGNAL_STATUS + SIGPIPE))
            run->result->status = status;
    }
    return all_ran;
}

static struct lag_text first_complaint(const struct lag_tool_result *result)
{
    struct lag_text rest = lag_buffer_text(&result->errors);

    return rest.size ? lag_text_split(&rest, '\n') : lag_text_of("no reason given");
}

static struct lag_error *sandbox_error(const struct lag_tool_result *result)
{
    struct lag_text reason = first_complaint(result);

    return lag_error_create("cannot make a sandbox for tools (%.*s); it needs bubblewrap 0.8 or "
                            "later, user namespaces for ordinary users and, if the server runs as "
                            "root, tools that any user can reach; or serve without --allow-tool",
                            LAG_TEXT_ARGS(reason));
}

struct lag_error *lag_run_tools(const struct lag_tool_rules *rules, const lag_tool_chain *chain,
                                int input, struct lag_tool_result *ret)
{
    struct run run = {rules, ret, lag_now(), .log = input, .feed = -1, .output = -1, .errors = -1};

    *ret = (struct lag_tool_result){0};

    struct lag_error *error = lag_check_tool_chain(rules, chain);
    error = error ?: start_stages(&run, chain);
    error = error ?: attend(&run);

    bool by_force = error || ret->timed_out || ret->was_cut;
    if (!end_stages(&run, by_force) && !by_force)
        error = sandbox_error(ret);

    end_stream(&run.feed);
    end_stream(&run.output);
    end_stream(&run.errors);
    free(run.block.items);
    return error;
}

void lag_tool_result_deinit(struct lag_tool_result *result)
{
    lag_vector_deinit(&result->output);
    lag_vector_deinit(&result->errors);
}

/* Only a start shows whether its interpreter and libraries are in sight. It may reject the flag. */
static struct lag_error *try_tool(const char *tool, int no_input)
{
    struct lag_tool_rules rules = {{&tool, 1}, TIME_FOR_A_TRIAL, BLOCK_SIZE};
    lag_arguments words = {(char *[]){(char *)tool, "--version"}, 2};
    LAG_CLEANUP(lag_tool_result_deinit) struct lag_tool_result result;
    struct lag_error *error =
        lag_run_tools(&rules, &(lag_tool_chain){&words, 1}, no_input, &result);

    if (error || (result.status != STATUS_CANNOT_RUN && result.status != STATUS_NOT_FOUND))
        return error;

    struct lag_text reason = first_complaint(&result);
    return lag_error_create("--allow-tool %s: it does not start in the sandbox (%.*s); its "
                            "interpreter and libraries must lie under /usr, /bin or /lib, and if "
                            "the server runs as root, any user must be able to run it",
                            tool, LAG_TEXT_ARGS(reason));
}

struct lag_error *lag_check_tool_rules(const struct lag_tool_rules *rules)
{
    LAG_CLEANUP(end_stream) int no_input = open("/dev/null", O_RDONLY | O_CLOEXEC);
    struct lag_error *error =
        no_input < 0 ? lag_error_from_errno(errno, "open", "/dev/null") : NULL;

    lag_for_each (tool, &rules->allowed) {
        const char *selected = select_tool(rules, name_of(*tool));

        if (!error && strcmp(selected, *tool) != 0)
            error = lag_error_create("--allow-tool %s: callers could not tell it from %s; allow "
                                     "only one of them",
                                     *tool, selected);
        error = error ?: try_tool(*tool, no_input);
    }
    return error;
}
