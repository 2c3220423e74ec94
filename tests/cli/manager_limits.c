/* A manager or its workers as the limit, in runs whose logs tell of each task. */
#include "support/table.h"
#include "support/written_readings.h"

#define CAPACITY "lagstitch capacity --json "
#define LIMITS " | { grep '\"kind\":\"\\(busy manager\\|few workers\\)\"' || :; }"

#define ORIGIN 1711360800e6

/* Tasks that all wait from the start. Times are in seconds. */
struct workload {
    int workers;
    int worker_cores;
    int task_cores;
    int tasks;
    double execution;
    double transfer;
    int categories; /* which take turns */
};

static void write_event(lag_buffer *log, double seconds, const char *subject, int id, char *rest)
{
    lag_append_format(log, "%.0f 77 %s%d %s\n", ORIGIN + seconds * 1e6, subject, id, rest);
    free(rest);
}

/* A slot takes its next task when it is free, and the manager is done with the task before. */
static void write_tasks(lag_buffer *log, const struct workload *load)
{
    int slots = load->workers * (load->worker_cores / load->task_cores);
    LAG_AUTO_FREE double *free_at = lag_new_array(double, (size_t)slots);
    double sent = 0;

    for (int task = 1; task <= load->tasks; task++) {
        int slot = task % slots;
        int port = 1000 + slot % load->workers;

        sent = LAG_MAX(sent, free_at[slot]) + load->transfer;
        free_at[slot] = sent + load->execution;
        write_event(log, 0, "TASK ", task,
                    lag_format("WAITING kind%d FIRST_RESOURCES {}", task % load->categories));
        write_event(log, sent, "TASK ", task,
                    lag_format("RUNNING 10.0.0.1:%d FIRST_RESOURCES {\"cores\":[%d,\"cores\"]}",
                               port, load->task_cores));
        write_event(log, free_at[slot], "TASK ", task,
                    lag_format("WAITING_RETRIEVAL 10.0.0.1:%d", port));
        write_event(log, free_at[slot], "TASK ", task,
                    lag_format("DONE SUCCESS 0 {} {\"wq_input_time\":[%g,\"s\"]}", load->transfer));
    }
}

static void write_run(struct workload load)
{
    LAG_AUTO_VECTOR lag_buffer log = {0};

    lag_append_format(&log, "%.0f 77 MANAGER START\n", ORIGIN);
    for (int worker = 0; worker < load.workers; worker++) {
        write_event(&log, 0, "WORKER worker-", worker,
                    lag_format("10.0.0.1:%d CONNECTION", 1000 + worker));
        write_event(&log, 0, "WORKER worker-", worker,
                    lag_format("RESOURCES {\"cores\":[%d,\"cores\"]}", load.worker_cores));
    }
    write_tasks(&log, &load);
    write_file("unsorted", lag_buffer_text(&log));
    shell_ok("sort -sn unsorted > run.tr");
}

static const char *limits_in(const char *path)
{
    return table_of("kind severity title", "lagstitch diagnose --json %s" LIMITS, path);
}

static void the_recorded_run_has_one_category_of_each_sort(void **state)
{
    shell_ok("tar xf $ROOT/examples/wq-run.tar.gz");

    assert_string_equal(
        table_of("category tasks bound_by recommended_workers", CAPACITY "wq-run | head -2"),
        "render|70|workers|35\npack|70|manager|1\n");

    /* These were worked out from the same logs by other means. */
    json_t *items = parse_items(shell_ok(CAPACITY "wq-run"));
    assert_float_equal(number_field(json_array_get(items, 0), "capacity_high"), 156.99, 0.5);
    assert_float_equal(number_field(json_array_get(items, 0), "capacity_low"), 49.33, 0.5);
    assert_float_equal(number_field(json_array_get(items, 1), "capacity_high"), 1.27, 0.01);
    assert_float_equal(number_field(json_array_get(items, 1), "transfer_share"), 0.94, 0.01);
    assert_true(number_field(json_array_get(items, 0), "think_s") > 0.001);
}

static void diagnose_tells_of_both(void **state)
{
    const char *screen = shell_ok("lagstitch $ROOT/examples/wq-run.tar.gz | tr -s ' \\n' ' '");

    assert_contains(screen, "The manager held up pack (13.1 s)");
    assert_contains(screen, "94% busy moving files");
    assert_contains(screen, "2 slots would do as much as its 6. Shrink the outputs");
    assert_contains(screen, "More workers would speed up render (18.6 s)");
    assert_contains(screen, "49 at the least. Add workers");
}

static void a_performance_log_corrects_the_transaction_log(void **state)
{
    shell_ok("tar xf $ROOT/examples/wq-run.tar.gz");

    struct result alone = shell(CAPACITY "--where category=pack wq-run/flow.wqlog.tr");
    struct result both = shell(CAPACITY "--where category=pack wq-run/flow.wqlog*");

    assert_contains(alone.err, "reads too high");
    assert_true(number_field(json_array_get(parse_items(alone.out), 0), "execution_s") > 0.1);
    assert_string_equal(both.err, "");
    assert_float_equal(number_field(json_array_get(parse_items(both.out), 0), "execution_s"), 0.047,
                       0.005);
}

static void too_many_workers_are_a_problem(void **state)
{
    write_run((struct workload){10, 1, 1, .tasks = 60, .execution = 1, .transfer = 1, 1});

    assert_string_equal(limits_in("run.tr"),
                        "busy manager|problem|The manager held up kind0 (61 s)\n");
    assert_string_equal(table_of("lost_s", "lagstitch diagnose --json run.tr" LIMITS), "49\n");
    assert_contains(shell_ok("lagstitch diagnose --json run.tr"), "Shrink the inputs");
}

static void categories_that_take_turns_are_one_finding(void **state)
{
    write_run((struct workload){10, 1, 1, .tasks = 60, .execution = 1, .transfer = 1, 2});

    assert_string_equal(limits_in("run.tr"),
                        "busy manager|problem|The manager held up kind1 and kind0 (61 s)\n");
}

static void too_few_workers_are_a_note(void **state)
{
    write_run((struct workload){2, 8, 4, .tasks = 80, .execution = 1.9, .transfer = 0.1, 1});

    assert_string_equal(limits_in("run.tr"),
                        "few workers|note|More workers would speed up kind0 (40 s)\n");
    assert_string_equal(
        table_of("capacity capacity_cores slots recommended_workers", CAPACITY "run.tr"),
        "20|80|4|10\n");
}

static void the_right_number_of_workers_is_no_finding(void **state)
{
    write_run((struct workload){10, 1, 1, .tasks = 400, .execution = 0.9, .transfer = 0.1, 1});
    assert_string_equal(limits_in("run.tr"), "");

    write_run((struct workload){40, 1, 1, .tasks = 40, .execution = 60, .transfer = 0.1, 1});
    assert_string_equal(limits_in("run.tr"), "");

    assert_string_equal(limits_in("$ROOT/examples/vine-sample.tar.gz"), "");
    assert_string_equal(limits_in("$ROOT/examples/spark-skew-events"), "");
}

static void a_performance_log_alone_shows_when_the_manager_was_busy(void **state)
{
    const struct written_stretch idle = {8, 0, 900, 8, 40, .execution = 39.5, .transfer = 0.5};
    const struct written_stretch busy = {8, 6, 900, 2, 40, .execution = 6, 0.1, .think = 4.8};
    const struct written_stretch stretches[] = {{8, 0, 900, 8}, idle, idle, busy, busy, busy};

    write_file("log", lag_text_of(written_performance_log(0, stretches, LAG_COUNT_OF(stretches))));

    assert_string_equal(
        limits_in("log"),
        "busy manager|problem|The manager held up the tasks from 10:00:10 (15.0 s)\n"
        "few workers|note|More workers would speed up the tasks from 10:00:00 (10.0 s)\n");
    assert_contains(shell_ok("lagstitch diagnose --json log"), "96% busy with its own work");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(the_recorded_run_has_one_category_of_each_sort),
        IN_SCRATCH(diagnose_tells_of_both),
        IN_SCRATCH(a_performance_log_corrects_the_transaction_log),
        IN_SCRATCH(too_many_workers_are_a_problem),
        IN_SCRATCH(categories_that_take_turns_are_one_finding),
        IN_SCRATCH(too_few_workers_are_a_note),
        IN_SCRATCH(the_right_number_of_workers_is_no_finding),
        IN_SCRATCH(a_performance_log_alone_shows_when_the_manager_was_busy),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
