/* Work and logs that end badly, twice or never. */
#include "support/written_log.h"

enum {
    TASKS = 12,
    FAILED_TRIES = 8,
    HEARTBEATS = 60,
};

#define TASK_TIME (2 * LAG_SECOND)
#define BATCH_TIME (TASKS * TASK_TIME)

static void add_task(lag_buffer *log, int task, lag_time start, lag_time length)
{
    add_line(log, start, "INFO pool: Starting task %d", task);
    add_line(log, start + length, "INFO pool: Finished task %d", task);
}

static lag_buffer healthy_batch(void)
{
    lag_buffer log = {0};

    for (int task = 0; task < TASKS; task++)
        add_task(&log, task, task * TASK_TIME, TASK_TIME);
    return log;
}

static const char *first_field(const json_t *items, const char *key)
{
    return string_field(json_array_get(items, 1), key);
}

static void work_that_never_ends_is_named(void **state)
{
    lag_buffer log = healthy_batch();

    add_line(&log, BATCH_TIME, "INFO pool: Starting task %d", TASKS);
    for (int beat = 1; beat <= HEARTBEATS; beat++)
        add_line(&log, BATCH_TIME + beat * 10 * LAG_SECOND, "INFO pool: Still alive");

    json_t *items = diagnose_log(&log);
    assert_string_equal(first_alarm(items), "unfinished");
    assert_string_equal(first_field(items, "subject"), "task 12");
}

static void work_cut_off_by_the_end_of_the_log_is_not(void **state)
{
    lag_buffer log = healthy_batch();

    add_line(&log, BATCH_TIME, "INFO pool: Starting task %d", TASKS);
    assert_string_equal(first_alarm(diagnose_log(&log)), "none");
}

static void a_log_that_ends_fatally_is_a_failure(void **state)
{
    lag_buffer log = healthy_batch();

    add_line(&log, BATCH_TIME, "FATAL pool: The disk is full");

    json_t *items = diagnose_log(&log);
    assert_string_equal(first_field(items, "severity"), "failure");
    assert_contains(first_field(items, "title"), "The disk is full");
}

static void an_id_used_again_is_new_work(void **state)
{
    lag_buffer log = healthy_batch();

    for (int task = 0; task < TASKS; task++)
        add_task(&log, task, BATCH_TIME + task * TASK_TIME, TASK_TIME);

    assert_int_equal(json_array_size(diagnose_log(&log)), 1);
    assert_string_equal(shell_ok("lagstitch objects --json app.log | grep -c '\"kind\":\"work\"'"),
                        "24\n");
}

static void every_failure_under_one_id_is_a_try(void **state)
{
    lag_buffer log = healthy_batch();
    lag_time now = BATCH_TIME;

    for (int i = 0; i < FAILED_TRIES; i++) {
        add_line(&log, now, "INFO pool: Starting task %d", TASKS);
        now += TASK_TIME;
        add_line(&log, now, "WARN pool: Task %d failed: TimeoutError", TASKS);
    }
    add_task(&log, TASKS, now, TASK_TIME);

    json_t *items = diagnose_log(&log);
    assert_string_equal(first_alarm(items), "retries");
    assert_float_equal(number_field(json_array_get(items, 1), "lost_s"), 2 * FAILED_TRIES, 0);
}

static void a_stray_late_line_hides_no_straggler(void **state)
{
    lag_buffer log = healthy_batch();

    add_task(&log, TASKS, BATCH_TIME, LAG_MINUTE);
    add_line(&log, 10 * LAG_HOUR, "INFO pool: Rotating the log");
    assert_string_equal(first_alarm(diagnose_log(&log)), "straggler");
}

static void ordinary_start_up_and_wind_down_are_notes(void **state)
{
    lag_buffer log = healthy_batch();

    add_line(&log, -10 * LAG_SECOND, "INFO pool: Reading the settings");
    add_line(&log, BATCH_TIME + 8 * LAG_SECOND, "INFO pool: Shutting down");

    json_t *items = diagnose_log(&log);
    assert_string_equal(first_alarm(items), "none");
    assert_string_equal(first_field(items, "kind"), "start-up");
    assert_string_equal(string_field(json_array_get(items, 2), "kind"), "wind-down");
}

static void a_retry_that_predates_its_first_try_makes_no_cycle(void **state)
{
    const char *diagnosis = shell_ok("lagstitch diagnose \"$ROOT\"/tests/data/backward-retry");
    const char *objects = "lagstitch objects --json \"$ROOT\"/tests/data/backward-retry";

    assert_contains(diagnosis, "10 records");
    assert_string_equal(shell_ok("%s | grep 'task 3' | grep -c 'retry of'", objects), "1\n");
}

static void stamps_decades_apart_overflow_nothing(void **state)
{
    lag_buffer log = healthy_batch();

    diagnose_log(&log);
    shell_ok("echo '2099-03-01T00:00:00Z INFO pool: Starting task 77' | tee -a app.log >late.log");

    json_t *items = parse_items(shell_ok("lagstitch diagnose --json app.log late.log"));
    double length = number_field(json_array_get(items, 0), "duration_s");

    assert_true(length > 2e9);
    for (size_t i = 1; i < json_array_size(items); i++)
        assert_in_range(number_field(json_array_get(items, i), "lost_s"), 0, length);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(work_that_never_ends_is_named),
        IN_SCRATCH(work_cut_off_by_the_end_of_the_log_is_not),
        IN_SCRATCH(a_log_that_ends_fatally_is_a_failure),
        IN_SCRATCH(an_id_used_again_is_new_work),
        IN_SCRATCH(every_failure_under_one_id_is_a_try),
        IN_SCRATCH(a_stray_late_line_hides_no_straggler),
        IN_SCRATCH(ordinary_start_up_and_wind_down_are_notes),
        IN_SCRATCH(a_retry_that_predates_its_first_try_makes_no_cycle),
        IN_SCRATCH(stamps_decades_apart_overflow_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
