/* `capacity` keeps a factory's configuration up to date, also while logs grow. */
#include "support/table.h"
#include "support/written_readings.h"

#define UPDATE "lagstitch capacity --factory-config factory.json "

/* `await TEXT FILE` waits until the file has the text. `finish` is Ctrl-C. */
#define PRELUDE                                                                                  \
    "set -em; trap 'kill $pid 2>/dev/null || true' EXIT; mkdir -p in; : > out;"                  \
    "await() { for _ in $(seq 600); do grep -qs -- \"$1\" $2 && return; sleep 0.05; done; "      \
    "false; };"                                                                                  \
    "follow() { lagstitch capacity --follow --json --idle 50ms \"$@\" > out 2> err & pid=$!; };" \
    "finish() { kill -INT $pid; wait $pid; };"

static const char *after_capacity_of(int capacity, const char *options)
{
    shell_ok("printf 'execution,transfer\\n%d,1\\n' > a.csv; " UPDATE "%s a.csv", capacity - 1,
             options);
    return read_file("factory.json");
}

static void all_else_in_the_file_is_kept_byte_for_byte(void **state)
{
    write_file("real.json",
               lag_text_of("{\n  \"env\": {\"max-workers\": 3},\n  \"max-workers\" : 40,\n"
                           "  \"manager-name\": \"a\\u00e4.*\"\n}\n"));
    shell_ok("chmod 600 real.json; ln -s real.json factory.json");

    assert_string_equal(
        after_capacity_of(12, ""),
        "{\n  \"env\": {\"max-workers\": 3},\n  \"max-workers\" : 12,\n"
        "  \"manager-name\": \"a\\u00e4.*\",\n    \"lagstitch-max-workers\": 40\n}\n");
    assert_string_equal(shell_ok("stat -c %%a real.json; readlink factory.json; ls"),
                        "600\nreal.json\na.csv\nfactory.json\nreal.json\n");
}

static void the_user_s_own_limits_hold_and_the_limit_can_rise_again(void **state)
{
    write_file("factory.json", lag_text_of("{\"min-workers\": 4, \"max-workers\": 40}"));

    assert_contains(after_capacity_of(2, ""), "{\"min-workers\": 4, \"max-workers\": 4,");
    assert_contains(after_capacity_of(30, ""), "\"max-workers\": 30,");
    assert_contains(after_capacity_of(90, ""), "\"max-workers\": 40,");
    assert_contains(after_capacity_of(90, "--max-workers 60"), "\"max-workers\": 60,");
}

static void a_new_file_gets_a_minimum_that_the_factory_accepts(void **state)
{
    assert_string_equal(after_capacity_of(3, ""),
                        "{\n    \"min-workers\": 1,\n    \"max-workers\": "
                        "3,\n    \"lagstitch-max-workers\": 100\n}\n");
}

static void the_factory_s_cores_give_the_size_of_a_worker(void **state)
{
    write_file("factory.json", lag_text_of("{\"cores\": 4}"));

    assert_contains(after_capacity_of(30, ""), "\"max-workers\": 8,");
}

static void a_file_that_is_not_understood_is_left_alone(void **state)
{
    static const char *const texts[] = {"{\"cores\": 4,}", "[1]", "{\"max-workers\": \"9\"}",
                                        "execution,transfer\n1,1\n"};

    shell_ok("printf 'execution,transfer\\n9,1\\n' > a.csv");
    for (size_t i = 0; i < LAG_COUNT_OF(texts); i++) {
        write_file("factory.json", lag_text_of(texts[i]));

        struct result result = shell(UPDATE "a.csv");
        assert_int_equal(result.status, 1);
        assert_contains(result.err, "left as it is");
        assert_string_equal(read_file("factory.json"), texts[i]);
    }
}

static void a_write_that_fails_leaves_the_old_file(void **state)
{
    write_file("factory.json", lag_text_of("{}"));
    shell_ok("printf 'execution,transfer\\n9,1\\n' > a.csv");

    struct result result = shell("(trap '' XFSZ; ulimit -f 0; " UPDATE "a.csv 2>&1) | cat");
    assert_int_equal(result.status, 1);
    assert_contains(result.out, "factory.json: cannot write");
    assert_string_equal(shell_ok("cat factory.json; ls"), "{}a.csv\nfactory.json\n");
}

static void following_moves_the_limit_as_the_log_grows(void **state)
{
    const struct written_stretch stretches[] = {
        {.waiting = 900},
        {4, 0, 800, 4, .done = 100, .execution = 19, .transfer = 1},
        {4, 0, 400, 4, .done = 400, .execution = 24, .transfer = 4},
    };

    write_file("whole", lag_text_of(written_performance_log(0, stretches, 3)));
    shell_ok(PRELUDE
             "seq 2000 > in/other.log; follow --factory-config factory.json in;"
             "head -3 whole > in/log; tail -1 whole | head -c 30 >> in/log;"
             "await '\"max-workers\": 20' factory.json;"
             "sed -i '1a \"timeout\": 60,' factory.json; tail -1 whole | tail -c +31 >> in/log;"
             "await '\"max-workers\": [78]' factory.json; finish");

    assert_string_equal(table_of("tasks capacity", "cat out"), "0|\n100|20\n400|7\n");
    assert_contains(read_file("factory.json"), "\"timeout\": 60,");
}

static void following_gives_the_windows_of_the_finished_log(void **state)
{
    shell_ok("tar xf $ROOT/examples/wq-run.tar.gz");

    assert_string_equal(
        shell_ok("lagstitch capacity --json --follow - < wq-run/flow.wqlog | cut -d, -f2-"),
        shell_ok("lagstitch capacity --json --window 5s wq-run/flow.wqlog | cut -d, -f2-"));
}

static void tasks_without_times_or_too_late_are_not_lost(void **state)
{
    shell_ok(PRELUDE "printf 'execution,transfer\\n' > in/a.csv; follow in;"
                     "echo 9,1 >> in/a.csv; await '\"capacity\":10,' out;"
                     "printf 'end;execution;transfer\\n1711360800;2;1\\n' > in/b.csv;"
                     "await '\"capacity\":3,' out; echo '1711360000;1,5;0,5' >> in/b.csv;"
                     "await '\"capacity\":4,' out; finish");

    assert_string_equal(table_of("tasks capacity", "cat out"), "1|10\n1|3\n1|4\n");
}

static void a_log_that_cannot_be_followed_is_refused(void **state)
{
    struct result result = shell("seq 2000 > a.log; lagstitch capacity --follow a.log");

    assert_int_equal(result.status, 1);
    assert_contains(result.err, "a.log: only performance logs");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(all_else_in_the_file_is_kept_byte_for_byte),
        IN_SCRATCH(the_user_s_own_limits_hold_and_the_limit_can_rise_again),
        IN_SCRATCH(a_new_file_gets_a_minimum_that_the_factory_accepts),
        IN_SCRATCH(the_factory_s_cores_give_the_size_of_a_worker),
        IN_SCRATCH(a_file_that_is_not_understood_is_left_alone),
        IN_SCRATCH(a_write_that_fails_leaves_the_old_file),
        IN_SCRATCH(following_moves_the_limit_as_the_log_grows),
        IN_SCRATCH(following_gives_the_windows_of_the_finished_log),
        IN_SCRATCH(tasks_without_times_or_too_late_are_not_lost),
        IN_SCRATCH(a_log_that_cannot_be_followed_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
