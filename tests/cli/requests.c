/* Stitching and diagnosing, on written logs of the program in tests/java/shop. */
#include "support/table.h"

#define JAR " --jar " PROGRAM_FOLDER "/shop.jar "

enum {
    ORDERS = 200,
    FIRST_ORDER = 10001,
    FIRST_TICKET = 700000,
    HALFWAY = 1000,
};

struct plan {
    unsigned slow_step; /* on back-2, in milliseconds */
    unsigned pause;     /* of back-2, from halfway */
    unsigned greedy_every;
    unsigned burst;
    bool checker_is_silent; /* about the order's id */
};

static void say(lag_buffer *log, unsigned time, const char *thread, unsigned number,
                const char *level, const char *message, unsigned first, unsigned second)
{
    lag_append_format(log, "2026-03-02 10:00:%02u.%03u %s [%s", time / 1000, time % 1000, level,
                      thread);
    if (number)
        lag_append_format(log, "-%u", number);
    lag_append_string(log, "] - ");
    for (const char *at = message; *at; at++) {
        if (*at == '#' || *at == '$') {
            lag_append_format(log, *at == '#' ? "%u" : "0x%x", first);
            first = second;
        } else {
            lag_append_char(log, *at);
        }
    }
    lag_append_char(log, '\n');
}

static unsigned after(const struct plan *plan, bool is_second, unsigned time, unsigned step)
{
    time += step;
    return is_second && time > HALFWAY && time < HALFWAY + plan->pause ? HALFWAY + plan->pause
                                                                       : time;
}

/* Returns when it is done. */
static unsigned pack(lag_buffer *log, const struct plan *plan, unsigned order, unsigned time)
{
    bool is_second = order % 2;
    unsigned step = is_second && plan->slow_step ? plan->slow_step : 3;
    unsigned items = plan->greedy_every && order % plan->greedy_every == 7 ? 30 : 2;

    time = after(plan, is_second, time, 1);
    say(log, time, "Thread", order + 1, "DEBUG", "Packing ticket $", FIRST_TICKET + order, 0);
    say(log, time, "Thread", order + 1, "DEBUG", "Ledger updated", 0, 0);
    while (items--) {
        time = after(plan, is_second, time, step);
        say(log, time, "Thread", order + 1, "DEBUG", "Picked an item", 0, 0);
    }
    say(log, time, "Thread", order + 1, "DEBUG", "Ledger updated", 0, 0);
    say(log, time, "Thread", order + 1, "INFO", "Shipped ticket $", FIRST_TICKET + order, 0);
    return time;
}

static void write_logs(struct plan plan)
{
    static const char *const names[] = {"back-1.raw", "back-2.raw", "front.raw"};
    lag_buffer logs[3] = {0};
    lag_buffer *front = &logs[2];
    unsigned checked = 0;

    for (unsigned order = 0, time = 0; order < ORDERS + plan.burst; order++) {
        unsigned id = FIRST_ORDER + order;

        time += order > ORDERS / 2 && order <= ORDERS / 2 + plan.burst ? 0 : 10;
        say(front, time, "main", 0, "INFO", "Received order # for lamp", id, 0);
        say(front, time, "main", 0, "DEBUG", "Queued for checking", 0, 0);
        checked = LAG_MAX(checked, time) + 1;
        say(front, checked++, "checker", 0, "DEBUG", "Checking the basket", 0, 0);
        say(front, checked, "checker", 0, "DEBUG", "Step finished", 0, 0);
        if (!plan.checker_is_silent)
            say(front, checked, "checker", 0, "DEBUG", "Accepted order #", id, 0);
        say(front, checked + 1, "pool", order + 1, "DEBUG", "Order # has ticket #", id,
            FIRST_TICKET + order);

        unsigned done = pack(&logs[order % 2], &plan, order, checked + 1) + 1;
        say(front, done, "pool", order + 1, "DEBUG", "Step finished", 0, 0);
        say(front, done, "pool", order + 1, "INFO", "Ticket # was served", FIRST_TICKET + order, 0);
    }
    for (size_t i = 0; i < LAG_COUNT_OF(logs); i++) {
        write_file(names[i], lag_buffer_text(&logs[i]));
        free(logs[i].items);
    }
    shell_ok(
        "mkdir -p logs && for raw in *.raw; do sort -s -k2,2 $raw > logs/${raw%%.raw}.log; done");
}

static const char *alarms(void)
{
    return table_of("kind title", "lagstitch diagnose --json" JAR
                                  "logs | { grep 'severity.:.problem' || true; }");
}

static void a_request_is_followed_across_threads_and_nodes(void **state)
{
    write_logs((struct plan){0});

    assert_string_equal(
        table_of("site basis", "lagstitch show --json 'request 1'" JAR "logs | grep basis"),
        "shop.Front:45|id\nshop.Front:46|order\n"
        "shop.Front:69|order\nshop.Front:71|order\nshop.Front:72|id\n"
        "shop.Front:80|id\n"
        "shop.Back$Packer:79|alias\nshop.Back$Packer:80|order\n"
        "shop.Back$Packer:85|order\nshop.Back$Packer:85|order\n"
        "shop.Back$Packer:89|order\nshop.Back$Packer:90|alias\n"
        "shop.Front:89|order\nshop.Front:90|order\n");
    assert_contains(shell_ok("lagstitch show id=10002" JAR "logs"), "In request 2,");
    assert_contains(shell_ok("lagstitch show id=10002" JAR "logs"), "Back$Packer:run on back-2\n");
}

static void the_table_has_types_nodes_and_signatures(void **state)
{
    write_logs((struct plan){.greedy_every = 50});

    assert_string_equal(table_of("request type duration_s records",
                                 "lagstitch requests --json" JAR "logs | sed -n 1p"),
                        "1|Front.place|0.011|14\n");
    assert_string_equal(
        table_of("type requests p50_s max_s", "lagstitch requests --json --by type" JAR "logs"),
        "Front.place|200|0.011|0.095\n");
    assert_string_equal(
        table_of("node requests p50_s", "lagstitch requests --json --by node" JAR "logs"),
        "front|200|0.011\nback-2|100|0.006\nback-1|100|0.006\n");
    assert_string_equal(table_of("requests", "lagstitch requests --json --by signature" JAR "logs"),
                        "200\n");
    assert_contains(shell_ok("lagstitch requests --by signature" JAR "logs"),
                    "Front:69 > Front:71 > Front:72");
    assert_contains(shell_ok("lagstitch requests" JAR "logs"), "200 requests on 3 nodes.");
}

static void a_stage_without_any_id_is_joined_through_its_queue(void **state)
{
    write_logs((struct plan){.checker_is_silent = true, .burst = 30});

    assert_string_equal(table_of("request basis", "lagstitch requests --json --per-record" JAR
                                                  "logs | grep Front:69 | sed -n '1p;120p;$p'"),
                        "1|hand-off\n120|hand-off\n230|hand-off\n");
}

static void a_healthy_run_raises_no_alarm(void **state)
{
    write_logs((struct plan){0});
    assert_string_equal(alarms(), "");
}

static void a_slow_node_is_found(void **state)
{
    write_logs((struct plan){.slow_step = 20});
    assert_string_equal(alarms(), "slow resource|back-2 is slower than its peers\n");
}

static void a_paused_node_is_found_and_not_those_that_wait_for_it(void **state)
{
    write_logs((struct plan){.pause = 1500});
    assert_string_equal(alarms(), "pause|back-2 stood still for 1.5 s\n");
    assert_contains(shell_ok("lagstitch diagnose" JAR "logs"), " Back$Packer:");
}

static void a_repeated_step_is_found(void **state)
{
    write_logs((struct plan){.greedy_every = 25});
    assert_string_equal(alarms(),
                        "unusual sequence|8 of 200 requests of Front:place repeat a step\n");
}

static void a_burst_is_found(void **state)
{
    write_logs((struct plan){.burst = 100});
    assert_contains(alarms(), "unusual number|A burst of 10");
}

static void requests_are_spans_for_the_other_commands(void **state)
{
    write_logs((struct plan){.slow_step = 20});

    assert_string_equal(
        table_of("request span attribute", "lagstitch variance --json --top 1" JAR "logs"),
        "Front:place|Back$Packer:run|host.name\n");
    assert_contains(shell_ok("lagstitch export --to folded" JAR "logs"),
                    "Front:forward;Back$Packer:run ");
    assert_contains(shell_ok("lagstitch diagnose --html -" JAR "logs"), "shop.Back$Packer:");
    assert_contains(shell_ok("lagstitch templates" JAR "logs"), "Order {id} has ticket {ticket}");
}

static void a_summary_and_a_saved_model_give_the_same_requests(void **state)
{
    write_logs((struct plan){.pause = 700});
    shell_ok("lagstitch summarize logs -o summary && lagstitch statements -o model " PROGRAM_FOLDER
             "/shop.jar");

    assert_string_equal(shell_ok("lagstitch requests --json --per-record --jar model summary"),
                        shell_ok("lagstitch requests --json --per-record --threads 1" JAR "logs"));
}

static void the_wrong_jar_is_named(void **state)
{
    write_logs((struct plan){0});

    assert_contains(shell("lagstitch requests --jar " PROGRAM_FOLDER "/shapes.jar logs").err,
                    "the jars do not match the logs");
    assert_string_equal(shell("lagstitch requests" JAR "logs").err, "");
    assert_int_equal(shell("lagstitch requests logs").status, 2);
    assert_int_equal(shell("lagstitch diagnose --jar absent.jar logs").status, 1);
}

static void another_version_is_told_by_its_lines(void **state)
{
    write_logs((struct plan){0});
    shell_ok("sed -E 's/\\] - /:Front@999] - /' logs/front.log > front.log");

    assert_contains(shell("lagstitch requests" JAR "front.log").err,
                    "the jars seem to be of another version");
    assert_contains(shell_ok("lagstitch requests" JAR "front.log"), "1,600 are in a request");
}

static void zookeeper_has_one_problem_and_no_stray_requests(void **state)
{
    shell_ok("ln -s $ROOT/examples/zookeeper logs && ln -s /usr/share/java/zookeeper.jar .");

    assert_string_equal(table_of("title", "lagstitch diagnose --json --jar zookeeper.jar logs | "
                                          "grep -E 'severity.:.(problem|failure)'"),
                        "zk1 stood still 3 times, for 3.5 s in all\n");
    assert_string_equal(
        table_of("duration_s", "lagstitch requests --json --top 1 --jar zookeeper.jar logs"),
        "1.561\n");
    assert_lacks(shell_ok("lagstitch requests --json --jar zookeeper.jar logs"), "<clinit>");
}

static void too_low_a_level_is_named(void **state)
{
    shell_ok("for log in $ROOT/examples/zookeeper/*.gz; do zgrep -E '^2026.* - (INFO|WARN|ERROR)' "
             "$log > $(basename $log .gz); done");

    assert_contains(shell("lagstitch requests --jar /usr/share/java/zookeeper.jar .").err,
                    "the log level is too low to show requests");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(a_request_is_followed_across_threads_and_nodes),
        IN_SCRATCH(the_table_has_types_nodes_and_signatures),
        IN_SCRATCH(a_stage_without_any_id_is_joined_through_its_queue),
        IN_SCRATCH(a_healthy_run_raises_no_alarm),
        IN_SCRATCH(a_slow_node_is_found),
        IN_SCRATCH(a_paused_node_is_found_and_not_those_that_wait_for_it),
        IN_SCRATCH(a_repeated_step_is_found),
        IN_SCRATCH(a_burst_is_found),
        IN_SCRATCH(requests_are_spans_for_the_other_commands),
        IN_SCRATCH(a_summary_and_a_saved_model_give_the_same_requests),
        IN_SCRATCH(the_wrong_jar_is_named),
        IN_SCRATCH(another_version_is_told_by_its_lines),
        IN_SCRATCH(zookeeper_has_one_problem_and_no_stray_requests),
        IN_SCRATCH(too_low_a_level_is_named),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
