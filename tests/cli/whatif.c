/* Predictions whose answers can be worked out by hand. */
#include "support/table.h"
#include "support/written_events.h"
#include "support/written_traces.h"

static const char *predicted(const char *arguments)
{
    return table_of("predicted_s", "lagstitch whatif --json %s", arguments);
}

/* On two executors of one core: tasks of 2, 2, 2 and 10 s, and then two of 3 s with collection. */
static void write_job(void)
{
    lag_buffer log = {0};

    start_app(&log);
    add_executor(&log, 0, 1, 0);
    add_executor(&log, 1, 1, 0);
    add_stage(&log, 0, "", 0, 12000);
    for (unsigned i = 0; i < 4; i++)
        add_task(&log, (struct written_task){i, 0, i, i % 2, i < 2 ? 0 : 2000,
                                             i < 2    ? 2000
                                             : i == 2 ? 4000
                                                      : 12000});
    add_stage(&log, 1, "0", 13000, 16000);
    for (unsigned i = 0; i < 2; i++)
        add_task(&log, (struct written_task){4 + i, 1, i, i, 13000, 16000, 1000, 500});
    end_app(&log, 16000);
}

static void each_kind_of_change_to_a_job(void **state)
{
    write_job();

    assert_string_equal(predicted("events"), "16\n");
    assert_string_equal(predicted("--level 'stage 0' events"), "8\n");
    assert_string_equal(predicted("--faster 'stage 1=3' events"), "14\n");
    assert_string_equal(predicted("--faster 'map at *' events"), "8.5\n");
    assert_string_equal(predicted("--faster 'TID 3' events"), "11\n");
    assert_string_equal(predicted("--faster 'TID 2' events"), "16\n");
    assert_string_equal(predicted("--faster worker:node1 events"), "11\n");
    assert_string_equal(predicted("--without collection events"), "15\n");
    assert_string_equal(predicted("--without GC events"), "15\n");
    assert_string_equal(predicted("--without 'driver only' events"), "15\n");
    assert_string_equal(predicted("--colocate 'executor 0,executor 1' events"), "15.5\n");
    assert_string_equal(predicted("--level 'stage 0' --without collection events"), "7\n");
}

static void other_numbers_of_cores_make_a_curve(void **state)
{
    write_job();

    assert_string_equal(
        table_of("curve", "lagstitch whatif --json --cores 1,4 --executors 3 events"),
        "[{\"cores\":1,\"workers\":1,\"predicted_s\":23},{\"cores\":4,\"workers\":4,\"predicted_"
        "s\":14},{\"cores\":3,\"workers\":3,\"predicted_s\":16}]\n");
    assert_contains(shell_ok("lagstitch whatif events"), "as it had");
}

static void the_error_of_the_replay_is_always_shown(void **state)
{
    lag_buffer log = {0};

    start_app(&log);
    add_executor(&log, 0, 2, 0);
    add_task(&log, (struct written_task){0, .end = 5000});
    add_task(&log, (struct written_task){1, 0, 1, .start = 5000, 10000});
    end_app(&log, 10000);

    const char *text = shell_ok("lagstitch whatif --faster 'stage 0' events");
    assert_contains(text, "5.0 s, 50.0% off, so take what follows as a hint");
}

static void a_name_that_matches_nothing_is_an_error(void **state)
{
    write_job();

    struct result result = shell("lagstitch whatif --faster 'stage 9' events");
    assert_int_equal(result.status, 1);
    assert_string_equal(result.out, "");
    assert_contains(result.err, "is called 'stage 9'");
    assert_int_equal(shell("lagstitch whatif --faster 'stage 0=0' events").status, 2);
    assert_int_equal(shell("lagstitch whatif --cores 0 events").status, 2);
}

/* `c` needs both `a` and `b`. */
static void each_kind_of_change_to_activities(void **state)
{
    write_file(
        "a.jsonl",
        lag_text_of(
            "{\"worker\":\"a\",\"start\":0,\"end\":8000000000,\"operator\":\"map\"}\n"
            "{\"worker\":\"b\",\"start\":0,\"end\":2000000000,\"operator\":\"map\"}\n"
            "{\"worker\":\"d\",\"start\":0,\"end\":2000000000,\"operator\":\"map\"}\n"
            "{\"from\":\"a\",\"to\":\"c\",\"sent\":8000000000,\"received\":11000000000,\"type\":"
            "\"data\"}\n"
            "{\"from\":\"b\",\"to\":\"c\",\"sent\":2000000000,\"received\":8000000000,\"type\":"
            "\"data\"}\n"
            "{\"worker\":\"c\",\"start\":11000000000,\"end\":12000000000,\"operator\":\"sum\"}\n"));

    assert_string_equal(predicted("--faster a=4 a.jsonl"), "9\n");
    assert_string_equal(predicted("--level a a.jsonl"), "9\n");
    assert_string_equal(predicted("--faster map a.jsonl"), "8\n");
    assert_string_equal(predicted("--faster b a.jsonl"), "12\n");
    assert_string_equal(predicted("--colocate c,a a.jsonl"), "9\n");
    assert_string_equal(predicted("--faster type:data=3 a.jsonl"), "10\n");
    assert_contains(shell("lagstitch whatif --cores 4 a.jsonl").err,
                    "need tasks that ran in slots");
}

/* `search` runs beside `adverts`, which takes 60 ms, and is slow in one request of ten. */
static void traces_get_new_percentiles(void **state)
{
    lag_buffer file = {0};

    for (unsigned trace = 1; trace <= 100; trace++) {
        long search = trace % 10 ? 80000 : 400000;

        add_span(&file, AS_OTLP, (struct written_span){trace, 1, 0, "page", 0, search + 20000});
        add_span(&file, AS_OTLP, (struct written_span){trace, 2, 1, "search", 10000, search});
        add_span(&file, AS_OTLP, (struct written_span){trace, 3, 1, "adverts", 10000, 60000});
    }
    save_traces(&file);

    assert_contains(
        shell_ok("lagstitch whatif --json --faster app:search traces.json"),
        "\"p50_s\":0.1,\"p99_s\":0.42,\"predicted_p50_s\":0.08,\"predicted_p99_s\":0.22");
    assert_contains(shell_ok("lagstitch whatif --json --level search traces.json"),
                    "\"predicted_p50_s\":0.1,\"predicted_p99_s\":0.1}");
    assert_contains(shell_ok("lagstitch whatif --without adverts traces.json"), "no gain");
}

static void text_logs_agree_with_the_event_log_of_their_run(void **state)
{
    const json_t *stated = parse_items(shell_ok(
        "lagstitch whatif --json --faster 'stage 1' $ROOT/tests/data/spark-retry-events.xz"));
    const json_t *logged = parse_items(
        shell_ok("lagstitch whatif --json --faster 'stage 1' $ROOT/examples/spark-retry"));

    assert_true(number_field(json_array_get(stated, 0), "saved_s") > 5);
    assert_float_equal(number_field(json_array_get(logged, 0), "saved_s"),
                       number_field(json_array_get(stated, 0), "saved_s"), 1.5);
}

/* Starts are cut to whole milliseconds, as the JavaScript SDK does. */
static void calls_that_only_seem_to_overlap_follow_each_other(void **state)
{
    lag_buffer file = {0};

    for (unsigned trace = 1; trace <= 50; trace++) {
        long start = trace * 1000000L - 123;

        add_span(&file, AS_OTLP, (struct written_span){trace, 1, 0, "page", start, 100000});
        add_span(&file, AS_OTLP, (struct written_span){trace, 2, 1, "pay", start, 80400});
        add_span(&file, AS_OTLP, (struct written_span){trace, 3, 1, "save", start + 80000, 20000});
    }
    save_traces(&file);

    assert_contains(shell_ok("lagstitch whatif --json --faster pay traces.json"),
                    "\"predicted_p50_s\":0.06,");
}

static void a_change_that_cannot_be_made_is_an_error(void **state)
{
    write_job();

    assert_int_equal(shell("lagstitch whatif --colocate 'executor 0,executor 9' events").status, 1);
    assert_int_equal(shell("lagstitch whatif --colocate 'executor 0,executor 0' events").status, 1);
    assert_contains(shell("lagstitch whatif --level collection events").err, "with siblings");
    assert_contains(shell("lagstitch whatif --level driver events").err, "with siblings");
}

static void spill_can_be_taken_away(void **state)
{
    const char *saved = table_of("saved_s", "tar xf $ROOT/tests/data/spark-events.tar.xz;"
                                            "lagstitch whatif --json --without spill sql");

    assert_true(strtod(saved, NULL) > 0.05);
}

/* Three executors had two cores each, and the driver logs a task's end after the next has begun. */
static void slots_are_found_in_text_logs(void **state)
{
    const json_t *runs =
        parse_items(shell_ok("tar xf $ROOT/bench/corpus/recordings/spark.tar.xz;"
                             "for run in spark-*; do lagstitch whatif --json $run/logs; done"));

    assert_int_equal(json_array_size(runs), 6);
    for (size_t i = 0; i < json_array_size(runs); i++) {
        assert_float_equal(number_field(json_array_get(runs, i), "cores"), 6, 0);
        assert_float_equal(number_field(json_array_get(runs, i), "replay_error"), 0, 0.05);
    }
}

static void it_says_so_when_no_one_fix_helps(void **state)
{
    write_file("a.jsonl", lag_text_of("{\"worker\":\"a\",\"start\":0,\"end\":900}\n"
                                      "{\"worker\":\"b\",\"start\":0,\"end\":900}\n"));

    assert_contains(shell_ok("lagstitch whatif a.jsonl"), "Try several changes together");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(each_kind_of_change_to_a_job),
        IN_SCRATCH(other_numbers_of_cores_make_a_curve),
        IN_SCRATCH(the_error_of_the_replay_is_always_shown),
        IN_SCRATCH(a_name_that_matches_nothing_is_an_error),
        IN_SCRATCH(each_kind_of_change_to_activities),
        IN_SCRATCH(traces_get_new_percentiles),
        IN_SCRATCH(text_logs_agree_with_the_event_log_of_their_run),
        IN_SCRATCH(calls_that_only_seem_to_overlap_follow_each_other),
        IN_SCRATCH(a_change_that_cannot_be_made_is_an_error),
        IN_SCRATCH(spill_can_be_taken_away),
        IN_SCRATCH(slots_are_found_in_text_logs),
        IN_SCRATCH(it_says_so_when_no_one_fix_helps),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
