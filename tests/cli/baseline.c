/* Before against after. */
#include "base/bytes.h"
#include "support/written_traces.h"

enum {
    REQUESTS = 200,
    SEEDS = 10,
    SPACING = 1000003,
    OWN_TIME = 1000,
};

/* Times are microseconds. */
struct version {
    const char *request;
    long query;
    long cache; /* 0 for no such step */
    uint32_t noise;
    uint64_t seed;
};

static void record(const char *path, struct version version)
{
    lag_buffer file = {0};

    for (unsigned trace = 1; trace <= REQUESTS; trace++) {
        long start = (long)trace * SPACING;
        long query = version.query + random_below(&version.seed, version.noise);

        add_span(&file, AS_OTLP,
                 (struct written_span){trace, 1, 0, version.request, start,
                                       query + version.cache + OWN_TIME});
        add_span(&file, AS_OTLP, (struct written_span){trace, 2, 1, "query", start, query});
        if (version.cache)
            add_span(&file, AS_OTLP,
                     (struct written_span){trace, 3, 1, "cache", start + query, version.cache});
    }
    save_traces(&file);
    shell_ok("mv traces.json %s", path);
}

static json_t *first_finding(const char *arguments)
{
    return json_array_get(parse_items(shell_ok("lagstitch diagnose --json %s", arguments)), 1);
}

static void what_grew_is_named(void **state)
{
    record("before", (struct version){"get", 10000, 0, 2000, 1});
    record("after", (struct version){"get", 30000, 5000, 2000, 2});

    json_t *finding = first_finding("--baseline before after");
    assert_string_equal(string_field(finding, "title"), "app:get got slower by 25 ms");
    assert_contains(string_field(finding, "detail"), "app:query grew by 20 ms");
    assert_contains(string_field(finding, "detail"), "app:cache is new");

    finding = first_finding("--baseline after before");
    assert_string_equal(string_field(finding, "kind"), "quicker");
    assert_contains(string_field(finding, "detail"), "app:cache is gone");
}

static void noise_is_no_change(void **state)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        record("before", (struct version){"get", 1, 0, 900000, seed});
        record("after", (struct version){"get", 1, 0, 900000, seed + SEEDS});
        assert_string_equal(string_field(first_finding("--baseline before after"), "kind"),
                            "unchanged");
    }
}

static void types_of_request_come_and_go(void **state)
{
    record("before", (struct version){"get", 10000, 0, 2000, 1});
    record("after", (struct version){"put", 10000, 0, 2000, 1});

    struct result result = shell("lagstitch --baseline before after");
    assert_contains(result.out, "app:put is new");
    assert_contains(result.out, "app:get is gone");
    assert_contains(result.err, "nothing was compared");
    assert_int_equal(result.status, 1);
}

static void a_threshold_sets_the_exit_status(void **state)
{
    record("before", (struct version){"get", 10000, 0, 2000, 1});
    record("after", (struct version){"get", 30000, 0, 2000, 2});

    assert_int_equal(shell("lagstitch --baseline before --fail-over 15ms after").status, 3);
    assert_int_equal(shell("lagstitch --baseline before --fail-over 25ms after").status, 0);
    assert_int_equal(shell("lagstitch --fail-over 5s $ROOT/examples/spark-skew").status, 3);
    assert_int_equal(shell("lagstitch --fail-over soon after").status, 2);
}

static void logs_are_compared_too(void **state)
{
    shell_ok("tar xf $ROOT/tests/data/recordings.tar.xz");

    const char *found = shell_ok("lagstitch --json --baseline spark-healthy spark-slow-executor");
    assert_contains(found, "app got slower by 7.0 s");
    assert_contains(found, "noise is unknown");
    assert_contains(found, "with all in it, went from");
    assert_contains(found, "The baseline has nothing like it");
    assert_string_equal(string_field(first_finding("--baseline spark-skew spark-skew"), "kind"),
                        "unchanged");
}

static void a_baseline_without_times_is_refused(void **state)
{
    record("after", (struct version){"get", 10000, 0, 2000, 1});
    shell_ok("echo hello >empty.log");

    assert_contains(shell("lagstitch --baseline empty.log after").err, "cannot be a baseline");
    assert_int_equal(shell("lagstitch --baseline absent after").status, 1);
}

static void a_new_failure_is_an_alarm(void **state)
{
    lag_buffer file = {0};

    record("before.json", (struct version){"get", 5000, 0, 100, 1});
    for (unsigned trace = 1; trace <= REQUESTS; trace++)
        add_span(&file, AS_OTLP,
                 (struct written_span){trace, 1, 0, "get", (long)trace * SPACING, 6000,
                                       .failed = trace % 10 == 0});
    save_traces(&file);

    assert_string_equal(
        string_field(first_finding("--baseline before.json traces.json"), "severity"), "failure");
    assert_string_equal(string_field(first_finding("--baseline traces.json traces.json"), "kind"),
                        "unchanged");
}

/* From the request `slow_from` on they take ten times as long, and the request `wild` is wild. */
static void record_step(const char *path, unsigned slow_from, unsigned wild,
                        unsigned failing_one_in)
{
    lag_buffer file = {0};

    for (unsigned trace = 1; trace <= REQUESTS; trace++) {
        long length = (trace >= slow_from ? 50000 : 5000) + lag_mix(trace + slow_from) % OWN_TIME;

        add_span(&file, AS_OTLP,
                 (struct written_span){trace, 1, 0, "get", (long)trace * SPACING,
                                       trace == wild ? 100L * SPACING : length,
                                       .failed = trace % failing_one_in == 0});
    }
    save_traces(&file);
    shell_ok("mv traces.json %s", path);
}

static void neither_a_step_nor_an_outlier_passes_for_noise(void **state)
{
    record_step("flat.json", REQUESTS + 1, 0, REQUESTS + 1);
    record_step("wild.json", REQUESTS + 2, 7, REQUESTS + 1);
    record_step("step.json", REQUESTS * 2 / 3, 0, REQUESTS + 1);

    assert_string_equal(string_field(first_finding("--baseline flat.json step.json"), "kind"),
                        "slower");
    assert_string_equal(string_field(first_finding("--baseline wild.json step.json"), "kind"),
                        "slower");
    assert_string_equal(string_field(first_finding("--baseline flat.json wild.json"), "kind"),
                        "unchanged");
}

static void a_known_failure_is_an_alarm_once_it_spreads(void **state)
{
    record_step("some.json", 0, 0, 40);
    record_step("most.json", 0, 0, 2);

    struct result result = shell("lagstitch --fail-over 1h --baseline some.json most.json");
    assert_int_equal(result.status, 3);
    assert_contains(string_field(first_finding("--baseline some.json most.json"), "detail"),
                    "In the baseline 5 of 200 did");
}

static void many_rare_types_raise_no_alarm(void **state)
{
    for (uint64_t seed = 1; seed <= 2; seed++) {
        uint64_t state_of_chance = seed;
        lag_buffer file = {0};

        for (unsigned trace = 1; trace <= REQUESTS * 3; trace++) {
            LAG_AUTO_FREE char *name =
                lag_format("get-%u", random_below(&state_of_chance, REQUESTS));

            add_span(&file, AS_OTLP,
                     (struct written_span){trace, 1, 0, name, (long)trace * SPACING,
                                           5000 + random_below(&state_of_chance, 20000)});
        }
        save_traces(&file);
        shell_ok("mv traces.json %d.json", (int)seed);
    }
    assert_contains(shell_ok("lagstitch --fail-over 1ms --baseline 1.json 2.json"),
                    "Nothing stands out");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(what_grew_is_named),
        IN_SCRATCH(noise_is_no_change),
        IN_SCRATCH(types_of_request_come_and_go),
        IN_SCRATCH(a_threshold_sets_the_exit_status),
        IN_SCRATCH(logs_are_compared_too),
        IN_SCRATCH(a_baseline_without_times_is_refused),
        IN_SCRATCH(a_new_failure_is_an_alarm),
        IN_SCRATCH(neither_a_step_nor_an_outlier_passes_for_noise),
        IN_SCRATCH(a_known_failure_is_an_alarm_once_it_spreads),
        IN_SCRATCH(many_rare_types_raise_no_alarm),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
