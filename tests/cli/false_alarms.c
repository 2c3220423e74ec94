/* Healthy logs with something in them that looks like trouble. Each has a twin that is trouble. */
#include "support/written_log.h"

#include <math.h>

enum {
    JOBS = 20,
    REQUESTS = 300,
    MANY_REQUESTS = 2000,
    ODD_ONE = 7,
    SEEDS = 5,
    UNIFORM_DRAWS = 12,
    RESOLUTION = 1000,
};

#define MEDIAN_LATENCY (80 * LAG_MILLISECOND)
#define LATENCY_SIGMA 1.4

static json_t *diagnose_jobs_that_end(const char *ending)
{
    lag_buffer log = {0};

    for (int job = 0; job < JOBS; job++) {
        add_line(&log, job * LAG_MINUTE, "INFO cron: Starting job %d", job);
        add_line(&log, job * LAG_MINUTE + 2 * LAG_SECOND, "INFO cron: Job %d %s", job, ending);
    }
    return diagnose_log(&log);
}

static void words_of_failure_need_not_mean_failure(void **state)
{
    static const char *const endings[] = {
        "completed with 0 errors and 0 failed rows",
        "finished: 120 passed, 0 failed",
        "completed with error code 0",
        "completed, error: none",
        "completed and sent the error report",
    };

    for (size_t i = 0; i < LAG_COUNT_OF(endings); i++)
        assert_string_equal(first_alarm(diagnose_jobs_that_end(endings[i])), "none");
    assert_string_equal(first_alarm(diagnose_jobs_that_end("completed with status FAILED")),
                        "failure");
    assert_string_equal(first_alarm(diagnose_jobs_that_end("finished with error")), "failure");
}

static double longest_seconds(const json_t *items)
{
    return number_field(json_array_get(json_object_get(json_array_get(items, 0), "longest"), 0),
                        "duration_s");
}

static void a_printed_duration_must_fit_the_start_line(void **state)
{
    assert_float_equal(longest_seconds(diagnose_jobs_that_end("finished, next run in 3600 s")), 2,
                       0);
    assert_float_equal(longest_seconds(diagnose_jobs_that_end("finished in 1500 ms")), 1.5, 0);
    assert_float_equal(longest_seconds(diagnose_jobs_that_end("finished in 0 min 3 s")), 3, 0);
}

static lag_time random_latency(uint64_t *seed)
{
    double normal = -UNIFORM_DRAWS / 2.0;

    for (int i = 0; i < UNIFORM_DRAWS; i++)
        normal += (double)random_below(seed, RESOLUTION) / RESOLUTION;
    return (lag_time)(MEDIAN_LATENCY * exp(LATENCY_SIGMA * normal));
}

static void add_request(lag_buffer *log, int request, lag_time start, lag_time latency)
{
    add_line(log, start, "INFO web: Starting request %d", request);
    add_line(log, start + latency, "INFO web: Finished request %d", request);
}

static json_t *diagnose_heavy_tail(uint64_t seed, lag_time extra)
{
    lag_buffer log = {0};

    for (int request = 0; request < REQUESTS; request++)
        add_request(&log, request, request * LAG_SECOND / 5,
                    random_latency(&seed) + (request == ODD_ONE ? extra : 0));
    return diagnose_log(&log);
}

static void a_heavy_tail_is_no_straggler(void **state)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        assert_string_equal(first_alarm(diagnose_heavy_tail(seed, 0)), "none");
        assert_string_equal(first_alarm(diagnose_heavy_tail(seed, 5 * LAG_MINUTE)), "straggler");
    }
}

/* A request a second, except in the outage. Retries fill the outage, or without one the run. */
static json_t *diagnose_retrying_service(lag_time outage)
{
    lag_time middle = MANY_REQUESTS / 2 * LAG_SECOND;
    lag_buffer log = {0};

    for (int request = 0; request < MANY_REQUESTS; request++) {
        lag_time start = request * LAG_SECOND;
        bool is_down = start >= middle && start < middle + outage;

        if (!is_down)
            add_request(&log, request, start, MEDIAN_LATENCY);
        if (request % 10 == 0 && (is_down || !outage))
            add_line(&log, start, "WARN web: Retrying the connection to the store");
    }
    return diagnose_log(&log);
}

static void retries_beside_steady_work_cost_nothing(void **state)
{
    assert_string_equal(first_alarm(diagnose_retrying_service(0)), "none");
    assert_string_equal(first_alarm(diagnose_retrying_service(10 * LAG_MINUTE)), "retry loop");
}

static json_t *diagnose_refusals(const char *refusal)
{
    lag_buffer log = {0};

    for (int request = 0; request < REQUESTS; request++)
        add_request(&log, request, request * LAG_SECOND, MEDIAN_LATENCY);
    add_line(&log, LAG_MINUTE, "INFO web: Starting request %d", REQUESTS);
    add_line(&log, LAG_MINUTE + MEDIAN_LATENCY, "WARN web: Request %d %s", REQUESTS, refusal);
    return diagnose_log(&log);
}

static void one_refused_request_is_routine(void **state)
{
    json_t *items = diagnose_refusals("rejected: wrong password");

    assert_string_equal(first_alarm(items), "none");
    assert_contains(string_field(json_array_get(items, 1), "title"), "wrong password");
    assert_string_equal(first_alarm(diagnose_refusals("failed: NullPointerException")), "failure");
}

static void regular_opening_words_stay_in_the_message(void **state)
{
    shell_ok("seq 30 | sed 's/.*/2024-03-25 10:00:00 INFO Failed: task & - again/' >a.log");

    json_t *record = json_array_get(parse_items(shell_ok("lagstitch records --json a.log")), 0);
    assert_string_equal(string_field(record, "message"), "Failed: task 1 - again");
}

static json_t *diagnose_steps(int slow_night)
{
    static const char *const steps[] = {"extract", "clean", "train", "report", "notify"};
    lag_buffer log = {0};

    for (int i = 0; i < JOBS * 2; i++) {
        size_t step = (size_t)i % LAG_COUNT_OF(steps);
        int night = i / (int)LAG_COUNT_OF(steps);
        lag_time length = step == 2 ? (night == slow_night ? 50 : 10) * LAG_MINUTE : 5 * LAG_SECOND;

        add_line(&log, i * LAG_HOUR, "INFO dag: Started task %d name=%s", i, steps[step]);
        add_line(&log, i * LAG_HOUR + length, "INFO dag: Finished task %d name=%s", i, steps[step]);
    }
    return diagnose_log(&log);
}

static void a_named_step_is_held_against_its_namesakes(void **state)
{
    assert_string_equal(first_alarm(diagnose_steps(-1)), "none");
    assert_string_equal(first_alarm(diagnose_steps(3)), "straggler");
}

static json_t *diagnose_standby(int waits)
{
    lag_buffer log = {0};

    for (int i = 1; i <= REQUESTS; i++)
        add_line(&log, i * 10 * LAG_SECOND, "INFO elect: %s",
                 i <= waits ? "Waited 10s for leader lock" : "heartbeat");
    return diagnose_log(&log);
}

static void a_standby_waits_all_the_time(void **state)
{
    assert_string_equal(first_alarm(diagnose_standby(REQUESTS)), "none");
    assert_string_equal(first_alarm(diagnose_standby(REQUESTS / 3)), "blocked");
}

static const char *diagnose_pods(const char *slow_pod)
{
    const char *pods[] = {"auth-7d9f8c6b5-x2kqp", "auth-7d9f8c6b5-bcdfg", slow_pod};
    LAG_AUTO_VECTOR lag_buffer log = {0};

    for (int i = 0; i < REQUESTS; i++)
        lag_append_format(&log,
                          "[pod/%s/app] 2024-03-25T10:%02d:%02d.000Z INFO request finished "
                          "id=%08x-aaaa-bbbb-cccc-0123456789ab in %d ms\n",
                          pods[i % 3], i / 60, i % 60, 0xab000000 + i, i % 3 == 2 ? 900 : 30);
    write_file("all.log", lag_buffer_text(&log));
    return shell_ok("lagstitch all.log");
}

static void only_pods_of_one_workload_are_peers(void **state)
{
    assert_contains(diagnose_pods("search-5c6b7d8f9-z7wvt"), "Nothing stands out");
    assert_contains(diagnose_pods("auth-7d9f8c6b5-z7wvt"), "z7wvt ran requests 30.0 times slower");
}

static void centuries_overflow_nothing(void **state)
{
    shell_ok(
        "for i in $(seq 9); do echo \"1970-01-02 10:00:0$i INFO Started task $i\"; done >a.log");
    shell_ok(
        "for i in $(seq 9); do echo \"2099-01-02 10:00:0$i INFO Finished task $i\"; done >>a.log");
    assert_contains(shell_ok("lagstitch a.log"), "9 tasks");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(words_of_failure_need_not_mean_failure),
        IN_SCRATCH(a_printed_duration_must_fit_the_start_line),
        IN_SCRATCH(a_heavy_tail_is_no_straggler),
        IN_SCRATCH(retries_beside_steady_work_cost_nothing),
        IN_SCRATCH(one_refused_request_is_routine),
        IN_SCRATCH(regular_opening_words_stay_in_the_message),
        IN_SCRATCH(a_named_step_is_held_against_its_namesakes),
        IN_SCRATCH(a_standby_waits_all_the_time),
        IN_SCRATCH(only_pods_of_one_workload_are_peers),
        IN_SCRATCH(centuries_overflow_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
