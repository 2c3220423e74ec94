/* The properties of single logs, and the links between them. */
#include <math.h>

#include "pipeline/profiles.h"
#include "support/harness.h"

/* An item for each log: its properties, with `path`, `type` and `links` as one string. */
static json_t *profile(const char *path)
{
    struct lag_reading_options options;
    struct lag_intake intake;
    lag_log_profiles profiles;
    lag_buffer lines = {0};

    lag_reading_options_init(&options);
    options.threads = 2;
    lag_intake_init(&intake, &options, &path, 1);
    lag_profile_logs(&intake, &profiles);
    lag_for_each (log, &profiles) {
        lag_append_format(&lines, "{\"path\":\"%s\",\"type\":\"%s\",\"links\":\"", log->path,
                          log->type);
        lag_for_each (link, &log->links)
            lag_append_format(&lines, "%s:%s ", link->type, strrchr(link->path, '/') + 1);
        lag_append_format(&lines, "\",%s\n", log->properties + 1);
    }
    lag_log_profiles_deinit(&profiles);
    lag_intake_deinit(&intake);
    lag_reading_options_deinit(&options);
    return parse_items(until_test_ends(lag_buffer_take(&lines)));
}

static const json_t *log_named(const json_t *logs, const char *name)
{
    for (size_t i = 0; i < json_array_size(logs); i++) {
        if (lag_text_ends_with(lag_text_of(string_field(json_array_get(logs, i), "path")), name))
            return json_array_get(logs, i);
    }
    fail_msg("no log is called %s", name);
    return NULL;
}

static const json_t *of_example(const char *name)
{
    return log_named(profile(PROJECT_ROOT "/examples/wq-run.tar.gz"), name);
}

static const json_t *of_trace(const char *text)
{
    write_file("trace", lag_text_of(text));
    return log_named(profile("trace"), "trace");
}

static const char *dump(const json_t *object, const char *key)
{
    return until_test_ends(
        json_dumps(json_object_get(object, key), JSON_COMPACT | JSON_ENCODE_ANY));
}

static void a_manager_knows_its_workers_and_tasks(void **state)
{
    const json_t *manager = of_example("wq-run.tar.gz/wq-run/manager.debug");

    assert_string_equal(string_field(manager, "type"), "manager");
    assert_string_equal(string_field(manager, "ip"), "127.0.0.1");
    assert_int_equal(number_field(manager, "port"), 19123);
    assert_int_equal(number_field(manager, "pid"), 20867);
    assert_int_equal(number_field(manager, "failures"), 60);
    assert_int_equal(json_array_size(json_object_get(manager, "tasks")), 201);
    assert_int_equal(json_array_size(json_object_get(manager, "workers")), 3);
    assert_contains(string_field(manager, "links"), "makeflow:flow.makeflowlog ");
    assert_contains(string_field(manager, "links"),
                    "worker:worker1.debug worker:worker2.debug worker:worker3.debug ");
    assert_lacks(string_field(manager, "links"), "trace");
}

static void a_worker_leads_to_its_manager_and_its_own_traces(void **state)
{
    const json_t *worker = of_example("worker3.debug");

    assert_int_equal(number_field(worker, "port"), 37388);
    assert_string_equal(string_field(worker, "manager"), "127.0.0.1:19123");
    assert_true(fabs(number_field(worker, "uptime") - 31.93) < 1e-6);
    assert_contains(string_field(worker, "links"), "manager:manager.debug ");
    assert_contains(string_field(worker, "links"), "ltrace:render-41.21407.ltrace ");
    assert_lacks(string_field(worker, "links"), "render-41.21697");
    assert_lacks(string_field(worker, "links"), "worker1");
}

static void the_workers_failures_add_up_to_the_managers(void **state)
{
    assert_int_equal(number_field(of_example("worker1.debug"), "failures") +
                         number_field(of_example("worker2.debug"), "failures") +
                         number_field(of_example("worker3.debug"), "failures"),
                     60);
}

static void makeflow_knows_its_rules(void **state)
{
    const json_t *makeflow = of_example("flow.makeflowlog");
    const json_t *rule = json_array_get(json_object_get(makeflow, "rules"), 41);

    assert_int_equal(number_field(makeflow, "failures"), 10);
    assert_int_equal(json_array_size(json_object_get(makeflow, "rules")), 152);
    assert_string_equal(string_field(rule, "state"), "failed");
    assert_string_equal(dump(rule, "inputs"), "[\"scenes/s41.txt\",\"trace.sh\"]");
    assert_contains(string_field(makeflow, "links"), "manager:manager.debug worker:worker1.debug");
}

/* The names of the files hold the rules' numbers, which the joining does not look at. */
static void every_trace_finds_an_attempt_of_its_own_rule(void **state)
{
    const json_t *logs = profile(PROJECT_ROOT "/examples/wq-run.tar.gz");
    const long first_rule_of_pack = 81;
    bool is_taken[256] = {0};
    size_t traces = 0;

    for (size_t i = 0; i < json_array_size(logs); i++) {
        const json_t *log = json_array_get(logs, i);
        const char *name = strrchr(string_field(log, "path"), '/') + 1;

        if (!strstr(string_field(log, "type"), "trace"))
            continue;
        assert_int_equal(number_field(log, "rule"), strtol(strchr(name, '-') + 1, NULL, 10) +
                                                        (name[0] == 'p' ? first_rule_of_pack : 0));
        assert_false(is_taken[(uint8_t)number_field(log, "task")]);
        is_taken[(uint8_t)number_field(log, "task")] = true;
        traces++;
    }
    assert_int_equal(traces, 85);
    assert_int_equal(number_field(log_named(logs, "render-41.21785.ltrace"), "task"), 107);
}

static void ltrace_gives_files_through_interleaved_calls(void **state)
{
    const json_t *trace = of_example("render-23.21767.ltrace");

    assert_string_equal(string_field(trace, "command"),
                        "./trace.sh ltrace render-23 render scenes/s23.txt frame23.out");
    assert_int_equal(number_field(trace, "exit"), 2);
    assert_string_equal(dump(trace, "files"), "[\"scenes/s23.txt\"]");
    assert_string_equal(dump(trace, "missing_files"),
                        "[\"/etc/ld.so.preload\",\"render.rc\",\"palette.inc\"]");
    assert_contains(dump(trace, "environment"), "\"PATH\":\"/srv/wq-runs/tools/legacy:");
    assert_string_equal(string_field(trace, "links"), "worker:worker3.debug ");
}

static void the_run_time_is_the_sum_of_the_gaps(void **state)
{
    const json_t *by_gaps = of_trace("7   0.000000 getenv(\"A\") = nil\n"
                                     "7   2.500000 sleep(2) = 0\n"
                                     "7   0.250000 +++ exited (status 0) +++\n");
    const json_t *over_midnight =
        of_trace("23:59:59 execve(\"/bin/x\", [\"x\"], 0x7f /* 3 vars */) = 0\n"
                 "00:00:02 +++ exited with 0 +++\n");

    assert_string_equal(string_field(by_gaps, "type"), "ltrace");
    assert_true(number_field(by_gaps, "runtime") == 2.75);
    assert_string_equal(string_field(over_midnight, "type"), "strace");
    assert_true(number_field(over_midnight, "runtime") == 3);
}

static void a_signal_that_is_handled_is_no_failure(void **state)
{
    const json_t *trace =
        of_trace("7 execve(\"/usr/bin/java\", [\"java\"], 0x7f /* 3 vars */) = 0\n"
                 "7 --- SIGSEGV {si_signo=SIGSEGV, si_addr=NULL} ---\n"
                 "7 +++ exited with 0 +++\n");

    assert_null(string_field(trace, "signal"));
    assert_int_equal(number_field(trace, "failures"), 0);
    assert_string_equal(dump(trace, "runtime"), "null");
}

static void processes_know_their_parents_and_ends(void **state)
{
    const json_t *trace = of_trace("7 execve(\"/bin/sh\", [\"sh\", \"a \\\"b\\\"\"], 0x7f) = 0\n"
                                   "7 vfork( <unfinished ...>\n"
                                   "8 execve(\"/bin/x\", [\"x\"], 0x7f <unfinished ...>\n"
                                   "7 <... vfork resumed>) = 8\n"
                                   "8 <... execve resumed>) = 0\n"
                                   "8 +++ killed by SIGKILL +++\n"
                                   "7 +++ exited with 137 +++\n");

    assert_string_equal(string_field(trace, "command"), "sh a \"b\"");
    assert_contains(
        dump(trace, "processes"),
        "{\"pid\":8,\"ppid\":7,\"command\":\"x\",\"exit\":null,\"signal\":\"SIGKILL\"}");
    assert_int_equal(number_field(trace, "failures"), 2);
}

static void secrets_are_masked(void **state)
{
    const json_t *trace =
        of_trace("execve(\"/bin/x\", [\"x\", \"--password=opensesame1\"], [\"PWD=/data\", "
                 "\"API_TOKEN=t0ken\", \"SIGNING_KEY=k3y\", \"DB=pg://me:hush1234@db/x\"]) = 0\n"
                 "+++ exited with 0 +++\n");

    assert_string_equal(
        dump(trace, "environment"),
        "{\"PWD\":\"/data\",\"API_TOKEN\":\"[masked]\",\"SIGNING_KEY\":\"[masked]\","
        "\"DB\":\"pg://[masked]@db/x\"}");
    assert_lacks(string_field(trace, "command"), "opensesame");
}

static void other_text_has_no_profile(void **state)
{
    write_file("logs/app.log", lag_text_of("2026/12/25 09:08:28.99 nginx[7]core: started\n"));
    write_file("logs/code.c", lag_text_of("f(x);\ng(y);\nint z = h(1) + 2;\n"));
    write_file("logs/MANIFEST.MF", lag_text_of("Manifest-Version: 1.0\nClass-Path: a\n  b\n"));

    assert_int_equal(json_array_size(profile("logs")), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(a_manager_knows_its_workers_and_tasks),
        IN_SCRATCH(a_worker_leads_to_its_manager_and_its_own_traces),
        IN_SCRATCH(the_workers_failures_add_up_to_the_managers),
        IN_SCRATCH(makeflow_knows_its_rules),
        IN_SCRATCH(every_trace_finds_an_attempt_of_its_own_rule),
        IN_SCRATCH(ltrace_gives_files_through_interleaved_calls),
        IN_SCRATCH(the_run_time_is_the_sum_of_the_gaps),
        IN_SCRATCH(a_signal_that_is_handled_is_no_failure),
        IN_SCRATCH(processes_know_their_parents_and_ends),
        IN_SCRATCH(secrets_are_masked),
        IN_SCRATCH(other_text_has_no_profile),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
