/* What the sandbox of `remote exec` promises, shown with real tools. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <glob.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "server/tools.h"
#include "support/harness.h"

#define LOG "b error\na fine\nc error\n"

enum {
    OUTPUT_LIMIT = 4 << 20,
    THREADS = 6,
    ROUNDS = 5,
    KILLED = 128 + SIGKILL,
};

static const char *usual_tools[] = {"grep", "sort", "awk", "sleep", "yes", "cat",
                                    "head", "wc",   "env", "ls",    "bash"};
static const struct lag_tool_rules usual = {
    {usual_tools, LAG_COUNT_OF(usual_tools)}, 2 * LAG_MINUTE, OUTPUT_LIMIT};

/* The word "|" parts the stages. */
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define run(...) run_under(&usual, WORDS(__VA_ARGS__))

struct outcome {
    const char *refusal;
    const char *out;
    const char *err;
    int status;
    bool timed_out;
    bool was_cut;
};

static const char *message_of(struct lag_error *error)
{
    const char *message = until_test_ends(lag_duplicate(error ? error->message : ""));

    lag_error_destroy(error);
    return message;
}

/* Safe in any thread. */
static struct lag_error *run_words(const struct lag_tool_rules *rules, const char *const *words,
                                   struct lag_tool_result *ret)
{
    LAG_AUTO_VECTOR lag_tool_chain chain = {0};
    int log = open("log", O_RDWR);

    lag_push(&chain, (lag_arguments){(char **)words});
    for (; *words; words++) {
        if (strcmp(*words, "|") == 0)
            lag_push(&chain, (lag_arguments){(char **)words + 1});
        else
            lag_last(&chain).count++;
    }

    struct lag_error *error = lag_run_tools(rules, &chain, log, ret);
    close(log);
    return error;
}

static struct outcome run_under(const struct lag_tool_rules *rules, const char *const *words)
{
    LAG_CLEANUP(lag_tool_result_deinit) struct lag_tool_result result;
    const char *refusal = message_of(run_words(rules, words, &result));

    return (struct outcome){refusal,
                            until_test_ends(lag_buffer_take(&result.output)),
                            until_test_ends(lag_buffer_take(&result.errors)),
                            result.status,
                            result.timed_out,
                            result.was_cut};
}

/* It asks bubblewrap itself, so that a fault of ours skips nothing. */
static void prepare(void)
{
    struct result trial = shell("as=; setpriv --reuid=65534 true 2>/dev/null && "
                                "as='setpriv --reuid=65534 --regid=65534 --clear-groups'; "
                                "$as bwrap --unshare-all --unshare-user --ro-bind / / true");

    if (trial.status) {
        print_message("bubblewrap cannot make namespaces here: %s", trial.err);
        skip();
    }
    write_file("log", lag_text_of(LOG));
    shell_ok("chmod 755 .; chmod 666 log");
}

static const char *in_scratch(const char *name)
{
    LAG_AUTO_FREE char *folder = getcwd(NULL, 0);

    return until_test_ends(lag_format("%s/%s", folder, name));
}

static size_t count_matches(const char *pattern)
{
    glob_t found;
    size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;

    globfree(&found);
    return count;
}

/* Seconds to sleep, by which this test knows its own processes. */
static const char *long_nap(void)
{
    return until_test_ends(lag_format("600.%09d", getpid()));
}

static size_t count_processes_with(const char *argument)
{
    size_t count = 0;
    glob_t found;

    assert_int_equal(glob("/proc/[0-9]*/cmdline", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char line[4096];
        int file = open(found.gl_pathv[i], O_RDONLY);
        ssize_t size = file < 0 ? 0 : read(file, line, sizeof(line));

        count += size > 0 && memmem(line, (size_t)size, argument, strlen(argument));
        if (file >= 0)
            close(file);
    }
    globfree(&found);
    return count;
}

static void tools_read_the_log_alone_and_in_pipelines(void **state)
{
    prepare();
    assert_string_equal(run("grep", "-c", "error").out, "2\n");
    assert_string_equal(run("grep", "error", "|", "sort", "-r", "|", "awk", "{print $1}").out,
                        "c\nb\n");

    shell_ok("seq 300000 > log");
    assert_true(strcmp(run("cat", "|", "cat").out, read_file("log")) == 0);
    assert_string_equal(run("head", "-1").out, "1\n");
}

static void arguments_reach_no_shell_and_no_helper(void **state)
{
    prepare();
    assert_string_equal(run("yes", "--", "$(id);", "*", "--bind", "", "|", "head", "-1").out,
                        "$(id); * --bind \n");
}

static void the_status_is_that_of_the_last_failure(void **state)
{
    prepare();
    assert_int_equal(run("grep", "error").status, 0);
    assert_int_equal(run("grep", "absent", "|", "sort").status, 1);
    assert_int_equal(run("awk", "END {exit 3}", "|", "awk", "END {exit 4}", "|", "cat").status, 4);
    assert_int_equal(run("bash", "-c", "kill -PIPE $$").status, 128 + SIGPIPE);
    assert_int_equal(run("bash", "-c", "kill -TERM $$").status, 128 + SIGTERM);
    assert_int_equal(run("bash", "-c", "kill -INT $$").status, 128 + SIGINT);

    struct outcome headed = run("yes", "|", "head", "-1");
    assert_int_equal(headed.status, 0);
    assert_string_equal(headed.err, "");
    assert_contains(run("cat", "absent").err, "No such file");
}

static void only_allowed_tools_are_run(void **state)
{
    write_file("log", lag_text_of(LOG));
    assert_contains(run("sort", "|", "sed", "p").refusal, "\"sed\" is not allowed");
    assert_contains(run("sed").refusal, "allows grep, sort, awk");
    assert_contains(run("sed").refusal, "--allow-tool");
    assert_contains(run("./grep").refusal, "not allowed");
    assert_contains(run("/usr/bin/grep").refusal, "not allowed");
    assert_contains(run("").refusal, "not allowed");
    assert_contains(run("cat", "|").refusal, "empty");
    assert_contains(run_under(&(struct lag_tool_rules){0}, WORDS("cat")).refusal, "allows none");
    assert_contains(message_of(lag_check_tool_chain(&usual, &(lag_tool_chain){0})), "no tool");
    assert_contains(run("cat", "|", "cat", "|", "cat", "|", "cat", "|", "cat", "|", "cat", "|",
                        "cat", "|", "cat", "|", "cat")
                        .refusal,
                    "at most 8");
}

static const char *check_rule(const char *tool)
{
    return message_of(lag_check_tool_rules(&(struct lag_tool_rules){{&tool, 1}}));
}

static void start_up_finds_tools_that_cannot_run(void **state)
{
    const char *namesakes[] = {"cat", in_scratch("cat")};

    prepare();
    assert_string_equal(message_of(lag_check_tool_rules(&usual)), "");
    assert_contains(check_rule("no-such-tool"), "no such program");
    assert_contains(check_rule(in_scratch("log")), "no such program");

    shell_ok("cp /bin/sh shell; cp /bin/cat cat; echo \"#!$PWD/shell\" > script; chmod 755 *");
    assert_contains(check_rule("./cat"), "absolute path");
    assert_contains(check_rule(in_scratch("script")), "does not start in the sandbox");
    assert_contains(message_of(lag_check_tool_rules(&(struct lag_tool_rules){{namesakes, 2}})),
                    "only one");
}

static void a_tool_from_elsewhere_brings_only_itself(void **state)
{
    const char *tool = in_scratch("count");
    struct lag_tool_rules rules = {{&tool, 1}, usual.time_limit, OUTPUT_LIMIT};

    prepare();
    write_file(tool, lag_text_of("#!/bin/sh\nwc -l; ls \"${0%/*}\"; echo >> \"$0\"\n"));
    shell_ok("chmod 777 count");
    assert_string_equal(check_rule(tool), "");

    struct outcome counted = run_under(&rules, WORDS("count"));
    assert_string_equal(counted.out, "3\ncount\n");
    assert_contains(counted.err, "Read-only");
}

static void files_outside_are_out_of_sight(void **state)
{
    prepare();
    assert_contains(run("cat", in_scratch("log")).err, "No such file");
    assert_string_equal(run("ls", "/", "|", "grep", "-v", "^lib").out, "bin\ndev\netc\ntmp\nusr\n");
    assert_string_equal(run("ls", "/etc", "|", "grep", "-v", "alternatives\\|ld.so.cache").out, "");

    const char *script = "for f in / /usr /etc /dev /dev/shm /tmp; do test -w $f && echo $f; done";
    assert_string_equal(run("bash", "-c", script).out, "/tmp\n");
    assert_string_equal(run("bash", "-c", "echo x > own; ls").out, "own\n");
    assert_string_equal(run("ls", "/tmp").out, "");
}

static void the_log_cannot_be_changed(void **state)
{
    prepare();
    assert_string_equal(run("bash", "-c", "stat -c %F -").out, "fifo\n");
    run("bash", "-c", "echo x >&0; echo x > /dev/stdin; echo x > /proc/self/fd/0; : > /dev/fd/0");
    assert_string_equal(read_file("log"), LOG);
}

static void nothing_is_inherited(void **state)
{
    const char *list_open = "for n in {0..99}; do (exec 100<&$n) && echo $n; done";

    prepare();
    int left_open = open("log", O_RDONLY);
    setenv("SOME_TOKEN", "secret", true);
    assert_string_equal(run("env", "|", "sort").out,
                        "PATH=/usr/local/bin:/usr/bin:/bin\nPWD=/tmp\n");
    assert_string_equal(run("bash", "-c", list_open).out, "0\n1\n2\n");
    close(left_open);

    const char *find_us = until_test_ends(lag_format("echo $$; kill -0 %d", getpid()));
    struct outcome apart = run("bash", "-c", find_us);
    assert_string_equal(apart.out, "2\n");
    assert_true(getpid() <= 2 || strstr(apart.err, "No such process"));
}

static void there_are_no_privileges_to_gain(void **state)
{
    prepare();
    assert_contains(run("env", "unshare", "--uts", "true").err, "not permitted");
    assert_contains(run("bash", "-c", "unshare --user true").err, "unshare failed");
}

static void there_is_no_network(void **state)
{
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof(address);

    prepare();
    struct pollfd listener = {socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), POLLIN};
    assert_int_equal(bind(listener.fd, (struct sockaddr *)&address, size), 0);
    assert_int_equal(listen(listener.fd, 1), 0);
    assert_int_equal(getsockname(listener.fd, (struct sockaddr *)&address, &size), 0);

    const char *call =
        until_test_ends(lag_format(": > /dev/tcp/127.0.0.1/%d", ntohs(address.sin_port)));
    assert_contains(run("bash", "-c", call).err, "refused");
    assert_int_equal(poll(&listener, 1, 0), 0);

    shell_ok("%s", call);
    assert_int_equal(poll(&listener, 1, -1), 1);
    close(listener.fd);
}

static void memory_files_and_processes_are_limited(void **state)
{
    const char *fill = "head -c 40M /dev/zero > a && head -c 40M /dev/zero > b";

    prepare();
    assert_contains(run("bash", "-c", "dd bs=2G count=1").err, "memory exhausted");
    assert_contains(run("bash", "-c", fill).err, "No space left");
    assert_int_equal(run("bash", "-c", "truncate -s 1G a").status, 128 + SIGXFSZ);

    const char *crowd = "for i in $(seq 50); do sleep $0 & done; echo all";
    struct outcome crowded = run("env", "sh", "-c", crowd, long_nap());
    assert_string_equal(crowded.out, "");
    assert_contains(crowded.err, "fork");
}

static void output_is_cut_at_the_limit(void **state)
{
    struct lag_tool_rules rules = usual;

    prepare();
    struct outcome endless = run("sleep", long_nap(), "|", "yes");
    assert_true(endless.was_cut && !endless.timed_out);
    assert_int_equal(strlen(endless.out), OUTPUT_LIMIT);
    assert_int_equal(count_processes_with(long_nap()), 0);

    rules.output_limit = strlen(LOG);
    assert_false(run_under(&rules, WORDS("cat")).was_cut);
    rules.output_limit--;
    assert_true(run_under(&rules, WORDS("cat")).was_cut);

    struct outcome noisy = run("bash", "-c", "yes | head -c 1M >&2; echo done");
    assert_string_equal(noisy.out, "done\n");
    assert_int_equal(strlen(noisy.err), 16 * 1024);
}

/* The short limits strike while the sandbox is still being set up. */
static void nothing_outlives_the_time_limit(void **state)
{
    const char *stubborn = "trap '' TERM; exec >&- 2>&-; setsid sleep $0 & sleep $0";
    struct lag_tool_rules rules = usual;

    prepare();
    for (rules.time_limit = 1; rules.time_limit < LAG_SECOND / 2; rules.time_limit *= 3) {
        struct outcome late = run_under(&rules, WORDS("bash", "-c", stubborn, long_nap()));

        assert_true(late.timed_out);
        assert_int_equal(late.status, KILLED);
        assert_int_equal(count_processes_with(long_nap()), 0);
    }
}

static void nothing_outlives_its_tool(void **state)
{
    prepare();
    struct outcome left = run("bash", "-c", "setsid sleep $0 & echo gone", long_nap());
    assert_string_equal(left.out, "gone\n");
    assert_false(left.timed_out);
    assert_int_equal(count_processes_with(long_nap()), 0);
}

static void await_processes(const char *argument, size_t count)
{
    for (lag_time start = lag_now(); count_processes_with(argument) != count; usleep(1000))
        assert_true(lag_now() - start < LAG_MINUTE);
}

/* Bubblewrap has tied its life to the server's by the time that it reaps an orphan. */
static void nothing_outlives_the_server(void **state)
{
    const char *script = "orphan=$(sleep 9 >&2 & echo $!); kill $orphan; "
                         "while kill -0 $orphan; do :; done; sleep $0 & sleep $0 & sleep $0; :";
    const char *nap = long_nap();
    struct lag_tool_result result;

    prepare();
    pid_t server = fork();
    if (!server)
        _exit(run_words(&usual, WORDS("bash", "-c", script, nap), &result) != NULL);

    /* Bubblewrap outside and inside, the shell, and its three children. */
    await_processes(nap, 6);
    kill(server, SIGKILL);
    assert_int_equal(waitpid(server, NULL, 0), server);
    await_processes(nap, 0);
}

static void *count_right_answers(void *count)
{
    for (int round = 0; round < ROUNDS; round++) {
        LAG_CLEANUP(lag_tool_result_deinit) struct lag_tool_result result;

        lag_error_destroy(run_words(&usual, WORDS("grep", "error", "|", "wc", "-l"), &result));
        *(int *)count += lag_text_is(lag_buffer_text(&result.output), "2\n") && !result.status;
    }
    return NULL;
}

static void threads_run_tools_at_once_and_leave_other_children_alone(void **state)
{
    pthread_t threads[THREADS];
    int counts[THREADS] = {0};

    prepare();
    size_t descriptors = count_matches("/proc/self/fd/*");
    pid_t other = fork();
    if (!other)
        _exit(0);

    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, count_right_answers, &counts[i]), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(counts[i], ROUNDS);
    assert_int_equal(waitpid(other, NULL, 0), other);
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
    assert_int_equal(count_matches("/proc/self/fd/*"), descriptors);
}

static void treat_signals_as_the_server_does(void)
{
    sigset_t blocked;

    (void)signal(SIGPIPE, SIG_IGN);
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGINT);
    sigaddset(&blocked, SIGTERM);
    sigprocmask(SIG_BLOCK, &blocked, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(tools_read_the_log_alone_and_in_pipelines),
        IN_SCRATCH(arguments_reach_no_shell_and_no_helper),
        IN_SCRATCH(the_status_is_that_of_the_last_failure),
        IN_SCRATCH(only_allowed_tools_are_run),
        IN_SCRATCH(start_up_finds_tools_that_cannot_run),
        IN_SCRATCH(a_tool_from_elsewhere_brings_only_itself),
        IN_SCRATCH(files_outside_are_out_of_sight),
        IN_SCRATCH(the_log_cannot_be_changed),
        IN_SCRATCH(nothing_is_inherited),
        IN_SCRATCH(there_are_no_privileges_to_gain),
        IN_SCRATCH(there_is_no_network),
        IN_SCRATCH(memory_files_and_processes_are_limited),
        IN_SCRATCH(output_is_cut_at_the_limit),
        IN_SCRATCH(nothing_outlives_the_time_limit),
        IN_SCRATCH(nothing_outlives_its_tool),
        IN_SCRATCH(nothing_outlives_the_server),
        IN_SCRATCH(threads_run_tools_at_once_and_leave_other_children_alone),
    };

    treat_signals_as_the_server_does();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
