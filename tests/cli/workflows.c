/* Real runs of Makeflow, Work Queue and TaskVine, each with a planted fault. */
#include "support/table.h"

#define UNPACK_EXAMPLE "tar xf $ROOT/examples/wq-run.tar.gz;"
#define UNPACK_RUNS "tar xf $ROOT/tests/data/workflows.tar.xz;"

#define UNDECLARED \
    "9 rules cannot open palette.inc, on every worker, and do not list it as an input"
#define SEGFAULT "rule 41 dies of SIGSEGV on all 6 attempts, after reading scenes/s41.txt"

/* A line for each, as "kind|severity|title". */
static const char *alarms_of(const char *arguments)
{
    return table_of("kind severity title",
                    "lagstitch --json %s | sed '1d; /\"severity\":\"note\"/d'", arguments);
}

static const char *detail_of(const char *kind, const char *path)
{
    return table_of("detail", "lagstitch --json %s | grep '\"kind\":\"%s\"'", path, kind);
}

static const char *verdict_on(const char *arguments)
{
    const json_t *summary =
        json_array_get(parse_items(shell_ok("lagstitch --json %s", arguments)), 0);

    return string_field(json_array_get(json_object_get(summary, "verdicts"), 0), "text");
}

static void the_first_screen_names_every_planted_fault(void **state)
{
    const char *screen = shell_ok("lagstitch $ROOT/examples/wq-run.tar.gz | tr -s ' \\n' ' '");

    assert_contains(screen, "FAILED: 141 of 152 rules done, 10 failed, 1 never ran (movie.out). "
                            "33 s, 3 workers, 6 slots.");
    assert_contains(screen, "1. FAILED " UNDECLARED " Declare it.");
    assert_contains(screen, "54 attempts were wasted.");
    assert_contains(screen, "traces/render-65.21028.strace:37 openat(AT_FDCWD, \"palette.inc\"");
    assert_contains(screen, "2. FAILED " SEGFAULT);
    assert_contains(screen, "+++ killed by SIGSEGV +++");
    assert_contains(screen, "worker3 ran tasks 2.9 times slower");
    assert_contains(screen, "In render its median is 3.08 s, against 1.04 s elsewhere. "
                            "Its PATH starts with /srv/wq-runs/tools/legacy,");
    assert_contains(screen, "Ignored: render.rc is missing for healthy tasks too. "
                            "Seen: traces for 85 of 201 attempts.");
    assert_lacks(screen, "was lost");
}

static void tasks_and_workers_are_spans(void **state)
{
    const char *types = table_of("type", UNPACK_EXAMPLE "lagstitch objects --json wq-run");

    write_file("types", lag_text_of(types));
    assert_string_equal(shell_ok("sort types | uniq -c | tr -s ' \\n' ' '"),
                        " 3 category 1 host 152 rule 201 task 3 worker 1 workflow ");
    assert_contains(shell_ok("lagstitch objects wq-run"),
                    "task 81  failed  on worker3  retry of task 1");
}

static void show_gathers_a_task_from_all_logs(void **state)
{
    const char *records = shell_ok(UNPACK_EXAMPLE "lagstitch show 'task 39' wq-run");

    assert_contains(records, "manager.debug:5976");
    assert_contains(records, "worker3.debug:221");
    assert_contains(records, "flow.wqlog.tr:253");
    assert_contains(records, "+++ killed by SIGSEGV +++");
    assert_lacks(records, "render-41.21697");
}

static void the_logs_stay_text(void **state)
{
    shell_ok(UNPACK_EXAMPLE);

    assert_string_equal(
        shell_ok("lagstitch records --json wq-run/traces/render-24.21751.strace | wc -l"), "41\n");
    assert_contains(shell_ok("lagstitch templates wq-run/manager.debug"), "state change");
    assert_lacks(shell_ok("lagstitch --format text wq-run"), "rules done");
}

static void fewer_logs_give_what_they_can(void **state)
{
    shell_ok(UNPACK_EXAMPLE);

    assert_contains(alarms_of("wq-run/manager.debug wq-run/traces"), UNDECLARED);
    assert_contains(alarms_of("wq-run/manager.debug"),
                    "9 rules exit with status 2, on every worker");
    assert_contains(alarms_of("wq-run/worker?.debug"), "worker3 ran tasks 2.9 times slower");
    assert_contains(alarms_of("wq-run/traces"), "36 tasks cannot open palette.inc");
    assert_contains(alarms_of("wq-run/flow.wqlog.tr wq-run/makeflow.console"),
                    "render: cannot open include file palette.inc");
    assert_string_equal(verdict_on("wq-run/flow.makeflowlog wq-run/flow.mf"),
                        "FAILED: 141 of 152 rules done, 10 failed, 1 never ran (movie.out). 33 s.");
}

static void the_general_detectors_keep_their_causes(void **state)
{
    shell_ok("tar xf $ROOT/bench/corpus/recordings/makeflow.tar.xz");

    assert_contains(alarms_of("makeflow-pause/logs"), "pause|problem|alder paused for 26 s");
    assert_contains(alarms_of("--tz Asia/Tokyo makeflow-pause/logs"), "alder paused for 26 s");
    assert_contains(alarms_of("makeflow-retries/logs"),
                    "retries|problem|3 rules exit with status 1");
    assert_contains(shell_ok("lagstitch makeflow-queueing/logs"), "They claim 2 cores each");
    assert_string_equal(alarms_of("makeflow-healthy/logs"), "");
}

static void a_guess_is_called_one(void **state)
{
    shell_ok(UNPACK_EXAMPLE "rm wq-run/makeflow.console");

    assert_contains(table_of("inferred", "lagstitch --json wq-run"),
                    "presumed for 18 attempts without a trace");
    assert_contains(table_of("inferred", "lagstitch --json wq-run/manager.debug"),
                    "the signal is read from the exit status");
}

static void saving_the_files_another_way_changes_nothing(void **state)
{
    shell_ok(UNPACK_EXAMPLE);

    const char *expected = alarms_of("wq-run");
    shell_ok("cp -r wq-run windows; find windows -type f -exec sed -i '1s/^/\\xef\\xbb\\xbf/; "
             "s/$/\\r/' {} +");
    shell_ok("cp -r wq-run packed; gzip -r packed");
    shell_ok("cp -r wq-run rotated; cd rotated; head -n 5900 manager.debug >manager.debug.old;"
             "sed -i 1,5900d manager.debug");

    assert_contains(expected, SEGFAULT);
    assert_string_equal(alarms_of("windows"), expected);
    assert_string_equal(alarms_of("packed"), expected);
    assert_string_equal(alarms_of("rotated"), expected);
    assert_string_equal(alarms_of("--threads 1 $(ls -dr wq-run/*)"), expected);
}

static void a_log_that_is_cut_short_says_so(void **state)
{
    struct result result = shell(UNPACK_EXAMPLE "head -n 300 wq-run/flow.wqlog.tr >cut.tr;"
                                                "printf 1798189717 >>cut.tr; lagstitch cut.tr");

    assert_int_equal(result.status, 0);
    assert_contains(result.out, "The logs stop with");
    assert_contains(result.err, "skipped 1 damaged line of a workflow's logs (first: cut.tr:301)");
}

static void a_trace_without_a_task_is_counted(void **state)
{
    struct result result = shell(UNPACK_EXAMPLE "lagstitch wq-run/flow.wqlog.tr wq-run/traces");

    assert_contains(result.err, "found no task for 38 traces");
    assert_contains(result.out, "traces for 47 of 201 attempts");
}

static void healthy_runs_raise_no_alarm(void **state)
{
    shell_ok(UNPACK_RUNS);

    assert_string_equal(alarms_of("healthy"), "");
    assert_string_equal(alarms_of("$ROOT/examples/vine-sample.tar.gz"), "");
    assert_string_equal(verdict_on("$ROOT/examples/vine-sample.tar.gz"),
                        "DONE: 7 of 7 rules done. 0.57 s, 2 workers, 2 slots.");
}

static void debug_logs_in_another_zone_join_the_rest(void **state)
{
    shell_ok(UNPACK_RUNS);

    assert_string_equal(verdict_on("healthy"),
                        "DONE: 25 of 25 rules done. 5.5 s, 2 workers, 4 slots.");
    assert_string_equal(verdict_on("--exclude '*.tr' healthy"), verdict_on("healthy"));
}

static void a_failing_worker_is_told_by_its_environment(void **state)
{
    shell_ok(UNPACK_RUNS);

    assert_string_equal(
        alarms_of("bad-licence"),
        "missing file|failure|5 rules cannot open /opt/old/licence.dat, only on bad\n");
    assert_contains(detail_of("missing file", "bad-licence"),
                    "Its LICENCE is /opt/old/licence.dat, the others' /etc/hostname.\n");
}

static void a_slow_worker_is_told_by_its_environment(void **state)
{
    shell_ok(UNPACK_RUNS);

    assert_contains(alarms_of("few-threads"), "slow resource|problem|lame ran tasks");
    assert_contains(detail_of("slow resource", "few-threads"),
                    "elsewhere. Its THREADS is 1, the others' 4.\n");
}

static void secrets_stay_out_of_the_diagnosis(void **state)
{
    shell_ok(UNPACK_RUNS "grep -rq planted-password bad-licence");
    shell_ok("sed -i 's/LICENCE=/LICENCE_TOKEN=/' bad-licence/traces/*");

    const char *diagnosis = shell_ok("lagstitch --json --html report.html bad-licence");
    assert_lacks(diagnosis, "planted-");
    assert_lacks(diagnosis, "/etc/hostname");
    assert_int_equal(shell("grep -q planted-password report.html").status, 1);
}

static void complaints_and_missing_outputs_need_no_trace(void **state)
{
    shell_ok(UNPACK_RUNS);

    assert_string_equal(alarms_of("no-module"),
                        "failure|failure|3 rules exit with status 1, on every worker: "
                        "ModuleNotFoundError: No module named 'scipyy'\n"
                        "missing output|failure|rule 9 exits with status 0 without creating "
                        "forgotten on both attempts\n");
}

static void limits_and_signals_are_told_apart(void **state)
{
    shell_ok(UNPACK_RUNS);

    assert_string_equal(alarms_of("limits"),
                        "limit|failure|rule 5 exceeds the limit of 1 s on wall time\n"
                        "signal|failure|rule 4 dies of SIGABRT\n");
}

static void a_lost_worker_is_the_one_finding(void **state)
{
    shell_ok(UNPACK_RUNS);

    assert_string_equal(alarms_of("lost-worker"),
                        "lost worker|problem|dies was lost at 08:36:55, with 2 tasks under way\n");
    assert_contains(alarms_of("lost-worker/manager.debug"), "lost worker|problem|");
    assert_lacks(shell_ok("lagstitch lost-worker"), "slots stood idle");
}

static void a_worker_can_die_unnoticed(void **state)
{
    write_file("logs/transactions",
               lag_text_of("1798189709000000 9 MANAGER 9 START 0\n"
                           "1798189709000001 9 WORKER worker-a CONNECTION 10.0.0.2:41\n"
                           "1798189709000002 9 TASK 1 RUNNING worker-a FIRST_RESOURCES {}\n"
                           "1798189769000000 9 WORKER worker-a DISCONNECTION EXPLICIT\n"
                           "1798189769000001 9 TASK 1 READY default FIRST_RESOURCES 2 {}\n"
                           "1798189769000002 9 MANAGER 9 END 1\n"));
    write_file(
        "logs/far.debug",
        lag_text_of("2026/12/25 09:08:29.00 vine_worker[5]vine: connected to manager m:9123 "
                    "via local address 192.168.0.7:55\n"
                    "2026/12/25 09:08:29.00 vine_worker[5]vine: tx: info worker-id worker-a\n"
                    "2026/12/25 09:08:31.00 vine_worker[5]vine: rx: task 1\n"));

    assert_contains(alarms_of("logs"),
                    "lost worker|failure|far was lost at 09:08:31, with 1 task under way");
    assert_lacks(alarms_of("logs/transactions"), "lost worker");
}

static void a_limit_is_named_if_the_log_names_it(void **state)
{
    shell_ok(UNPACK_EXAMPLE "cd wq-run; sed -i"
                            " -e '/TASK 39 /s/OUTPUT_MISS  139  {}/RESOURCE_EXHAUSTION  143  "
                            "{\"memory\":[500,\"MB\"]}/'"
                            " -e '/TASK 15 /s/OUTPUT_MISS/RESOURCE_EXHAUSTION/' flow.wqlog.tr");

    assert_contains(alarms_of("wq-run"), "rule 41 exceeds the limit of 500 MB on memory");
    assert_contains(alarms_of("wq-run"), "rule 65 hits the limit on a resource");
}

static void a_manager_needs_no_makeflow(void **state)
{
    shell_ok(UNPACK_RUNS);

    assert_contains(verdict_on("api"), "FAILED: 9 of 12 tasks done, 3 failed.");
    assert_contains(alarms_of("api"), "2 tasks cannot be given /nowhere/ref.fa");
}

static void a_run_without_workers_made_nothing(void **state)
{
    shell_ok(UNPACK_RUNS);

    assert_string_equal(alarms_of("no-workers"),
                        "missing output|failure|The run was aborted with 5 rules not done\n");
    assert_contains(detail_of("missing output", "no-workers"), "No work ever started");
}

static void a_resumed_workflow_is_a_second_run(void **state)
{
    const char *screen = shell_ok(UNPACK_RUNS "lagstitch resumed");

    assert_contains(screen, "resumed: FAILED: 1 of 3 rules done, 1 failed, 1 never ran (c).");
    assert_contains(screen, "resumed (2): DONE: 3 of 3 rules done.");
}

/* They share a port, task ids and often worker addresses, and ran within a minute. */
static void runs_side_by_side_keep_their_own_logs(void **state)
{
    const char *together = shell_ok(UNPACK_RUNS "lagstitch . | tr -s ' \\n' ' '");
    static const char *const runs[] = {"api",    "bad-licence", "few-threads", "healthy",
                                       "limits", "lost-worker", "no-module",   "no-workers"};

    for (size_t i = 0; i < LAG_COUNT_OF(runs); i++)
        assert_contains(together,
                        until_test_ends(lag_format("%s: %s", runs[i], verdict_on(runs[i]))));
    assert_contains(together, "traces for 56 of 56 attempts");
    assert_contains(together, "No module named 'scipyy'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(the_first_screen_names_every_planted_fault),
        IN_SCRATCH(tasks_and_workers_are_spans),
        IN_SCRATCH(show_gathers_a_task_from_all_logs),
        IN_SCRATCH(the_logs_stay_text),
        IN_SCRATCH(fewer_logs_give_what_they_can),
        IN_SCRATCH(the_general_detectors_keep_their_causes),
        IN_SCRATCH(a_guess_is_called_one),
        IN_SCRATCH(saving_the_files_another_way_changes_nothing),
        IN_SCRATCH(a_log_that_is_cut_short_says_so),
        IN_SCRATCH(a_trace_without_a_task_is_counted),
        IN_SCRATCH(healthy_runs_raise_no_alarm),
        IN_SCRATCH(debug_logs_in_another_zone_join_the_rest),
        IN_SCRATCH(a_failing_worker_is_told_by_its_environment),
        IN_SCRATCH(a_slow_worker_is_told_by_its_environment),
        IN_SCRATCH(secrets_stay_out_of_the_diagnosis),
        IN_SCRATCH(complaints_and_missing_outputs_need_no_trace),
        IN_SCRATCH(limits_and_signals_are_told_apart),
        IN_SCRATCH(a_lost_worker_is_the_one_finding),
        IN_SCRATCH(a_worker_can_die_unnoticed),
        IN_SCRATCH(a_limit_is_named_if_the_log_names_it),
        IN_SCRATCH(a_manager_needs_no_makeflow),
        IN_SCRATCH(a_run_without_workers_made_nothing),
        IN_SCRATCH(a_resumed_workflow_is_a_second_run),
        IN_SCRATCH(runs_side_by_side_keep_their_own_logs),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
