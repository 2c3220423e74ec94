/* Each export is read back. */
#include "support/harness.h"

#include <math.h>

#define SHOP "$ROOT/examples/shop/traces.otlp.pb.gz"
#define SPARK "$ROOT/examples/spark-skew"
#define NAMES_AND_TIMES " | grep -o '\"name.*\"dur\":[0-9.]*' | sort"

enum {
    SHOP_SPANS = 32120,
    MOST_TRACKS = 256,
    MOST_DEPTH = 32,
};

static void traces_come_back_from_otlp(void **state)
{
    shell_ok("lagstitch export --to otlp " SHOP " >out.json");

    assert_string_equal(shell_ok("lagstitch critical-path --summary --json out.json"),
                        shell_ok("lagstitch critical-path --summary --json " SHOP));
    assert_contains(shell_ok("lagstitch variance out.json"), "lock.waiters is at least 5");
    assert_true(json_array_size(parse_items(read_file("out.json"))) > 1);
}

static void objects_from_logs_come_back_from_otlp(void **state)
{
    shell_ok("lagstitch export --to otlp " SPARK " >out.json");

    assert_string_equal(shell_ok("lagstitch export --to chrome out.json" NAMES_AND_TIMES),
                        shell_ok("lagstitch export --to chrome " SPARK NAMES_AND_TIMES));
    assert_contains(shell_ok("lagstitch export --to folded out.json"),
                    "job:job 2;stage:stage 4;task:TID {id} 14528000");
}

static void chrome_events_nest_on_their_tracks(void **state)
{
    json_t *events = json_loads(shell_ok("lagstitch export --to chrome " SHOP), 0, NULL);
    static long long ends[MOST_TRACKS][MOST_DEPTH];
    size_t depths[MOST_TRACKS] = {0};

    assert_int_equal(json_array_size(events), SHOP_SPANS);
    for (size_t i = 0; i < SHOP_SPANS; i++) {
        const json_t *event = json_array_get(events, i);
        size_t track = (size_t)number_field(event, "tid");
        long long start = llround(number_field(event, "ts") * 1000);
        long long end = start + llround(number_field(event, "dur") * 1000);

        assert_in_range(track, 1, MOST_TRACKS - 1);
        while (depths[track] && ends[track][depths[track] - 1] <= start)
            depths[track]--;
        assert_true(!depths[track] || end <= ends[track][depths[track] - 1]);
        assert_in_range(depths[track], 0, MOST_DEPTH - 1);
        ends[track][depths[track]++] = end;
    }
    json_decref(events);
}

static void folded_stacks_add_up_to_the_run(void **state)
{
    json_t *root =
        json_array_get(parse_items(shell_ok("lagstitch critical-path --json " SPARK)), 0);
    const char *sum = shell_ok("lagstitch export --to folded " SPARK
                               " | tee stacks | awk '{s += $NF} END {print s}'");

    assert_float_equal(strtod(sum, NULL) / 1e6, number_field(root, "duration_s"), 1e-4);
    assert_contains(read_file("stacks"), "app;job;stage;task ");
}

static void the_form_must_be_named(void **state)
{
    assert_int_equal(shell("lagstitch export " SHOP).status, 2);
    assert_contains(shell("lagstitch export --to svg " SHOP).err, "otlp, chrome or folded");
}

static void an_export_changes_no_parent_status_or_number(void **state)
{
    write_file("in.json",
               lag_text_of("{\"resourceSpans\":[{\"scopeSpans\":[{\"spans\":[{\"traceId\":\"01\","
                           "\"spanId\":\"01\",\"startTimeUnixNano\":1,\"endTimeUnixNano\":9},\n"
                           "{\"traceId\":\"01\",\"spanId\":\"02\",\"parentSpanId\":\"07\",\"kind\":"
                           "3,\"startTimeUnixNano\":2,\"endTimeUnixNano\":3,\n"
                           "\"status\":{\"code\":2,\"message\":\"refused\"},\n"
                           "\"attributes\":[{\"key\":\"big\",\"value\":{\"doubleValue\":"
                           "\"100000000000000000000\"}}]}]}]}]}"));

    const char *out = shell_ok("lagstitch export --to otlp in.json");
    assert_contains(out, "\"parentSpanId\":\"0000000000000007\",\"name\":\"\",\"kind\":3");
    assert_contains(out, "\"status\":{\"code\":2,\"message\":\"refused\"}");
    assert_contains(out, "\"doubleValue\":\"100000000000000000000\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(traces_come_back_from_otlp),
        IN_SCRATCH(objects_from_logs_come_back_from_otlp),
        IN_SCRATCH(chrome_events_nest_on_their_tracks),
        IN_SCRATCH(folded_stacks_add_up_to_the_run),
        IN_SCRATCH(the_form_must_be_named),
        IN_SCRATCH(an_export_changes_no_parent_status_or_number),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
