/* What container runtimes and the journal wrap around a program's lines. */
#include "support/table.h"

#define FORMS "\"$ROOT\"/tests/data/log-forms/"

static void compose_keeps_each_services_trace_whole(void **state)
{
    assert_string_equal(table_of("line lines level host stream",
                                 "lagstitch records --json " FORMS "compose-prefix.log"),
                        "1|1|INFO|web-1|container/web-1\n"
                        "2|3|ERROR|queue-1|container/queue-1\n"
                        "3|1|WARN|web-1|container/web-1\n"
                        "6|1|INFO|web-1|container/web-1\n");
}

static void each_service_has_its_own_layout(void **state)
{
    const char *log = "Attaching to api-1, db-1\n"
                      "db-1   | 2024-03-25 10:00:00.000 UTC [9] LOG:  ready\n"
                      "api-1  | {\"time\":1711360801,\"level\":\"warn\",\"msg\":\"slow\"}\n"
                      "db-1   | 2024-03-25 10:00:02.000 UTC [9] ERROR:  deadlock\n";

    assert_string_equal(
        records_in(log, "host level message", ""),
        "||Attaching to api-1, db-1\ndb-1|INFO|ready\napi-1|WARN|slow\ndb-1|ERROR|deadlock\n");
    assert_string_equal(records_in(log, "line", "--exclude 'db-*'"), "1\n3\n");
    assert_string_equal(records_in(log, "line", "--clock-offset api-1=5s"), "1\n2\n4\n3\n");
}

static void levels_and_ids_before_a_bar_are_no_services(void **state)
{
    assert_string_equal(records_in("INFO | one\nWARN | two\n", "level stream", ""),
                        "INFO|\nWARN|\n");

    shell_ok("seq 100 | sed 's/.*/req& | came/' >b.log");
    assert_lacks(shell_ok("lagstitch records --json b.log"), "stream");
}

static void cri_fragments_are_joined(void **state)
{
    assert_string_equal(
        table_of("time lines message", "lagstitch records --json " FORMS "cri-partial.log"),
        "2024-03-05T10:00:00.100Z|1|pass 12 started\n"
        "2024-03-05T10:00:01.200Z|2|pass 12 skipped volume-7\n"
        "2024-03-05T10:00:02.300Z|1|pass 12 failed\n");
}

static void the_other_output_may_come_between_fragments(void **state)
{
    const char *log = "2024-03-25T10:00:00.1Z stdout P one \n"
                      "2024-03-25T10:00:00.2Z stderr F other\n"
                      "2024-03-25T10:00:00.3Z stdout F line\n"
                      "2024-03-25T10:00:00.4Z stdout P never ended\n";

    assert_string_equal(records_in(log, "message", ""), "one line\nother\nnever ended\n");
    shell_ok("lagstitch summarize a.log -o a.summary && lagstitch templates a.summary");
}

static void docker_lines_lose_their_json_and_colours(void **state)
{
    const char *log =
        "{\"log\":\"\\u001b[31mERROR\\u001b[0m job 4 "
        "fai\",\"stream\":\"stderr\",\"time\":\"2024-03-25T10:00:00.5Z\"}\n"
        "{\"log\":\"led\\n\",\"stream\":\"stderr\",\"time\":\"2024-03-25T10:00:00.6Z\"}\n"
        "{\"log\":\"Traceback (most recent call "
        "last):\\n\",\"stream\":\"stderr\",\"time\":\"2024-03-25T10:00:00.7Z\"}\n"
        "{\"log\":\"KeyError: "
        "4\\r\\n\",\"stream\":\"stderr\",\"time\":\"2024-03-25T10:00:00.7Z\"}\n"
        "{\"log\":\"INFO job 5 "
        "done\\n\",\"stream\":\"stdout\",\"time\":\"2024-03-25T10:00:02Z\"}\n";

    assert_string_equal(records_in(log, "time level lines message", ""),
                        "2024-03-25T10:00:00.500Z|ERROR|4|job 4 failed\n"
                        "Traceback (most recent call last):\n"
                        "KeyError: 4\n"
                        "2024-03-25T10:00:02.000Z|INFO|1|job 5 done\n");
}

static void the_envelope_gives_zone_and_decimals(void **state)
{
    const char *log = "2024-03-25T10:00:00.250000000Z 2024-03-25 15:30:00 INFO Opened\n"
                      "2024-03-25T10:00:09.000000000Z 2024-03-25 15:30:01 INFO Buffered\n"
                      "2024-03-25T10:00:20.000000000Z a stray print\n";

    assert_string_equal(records_in(log, "time message", ""),
                        "2024-03-25T10:00:00.250Z|Opened\n"
                        "2024-03-25T10:00:01.000Z|Buffered\n"
                        "2024-03-25T10:00:20.000Z|a stray print\n");
}

static void kubectl_prefixes_name_the_pod(void **state)
{
    const char *log =
        "[pod/web-0/app] 2024-03-25T10:00:00.000000000Z I0325 10:00:00.000000 1 main.go:4] Opened\n"
        "[pod/web-1/app] 2024-03-25T10:00:01.000000000Z level=error msg=broken\n";

    assert_string_equal(records_in(log, "time level host stream message", ""),
                        "2024-03-25T10:00:00.000Z|INFO|web-0|pod/web-0/app|Opened\n"
                        "2024-03-25T10:00:01.000Z|ERROR|web-1|pod/web-1/app|broken\n");
}

static void the_journal_gives_host_level_and_fields(void **state)
{
    const char *log =
        "{\"__REALTIME_TIMESTAMP\":\"1711360800250000\",\"PRIORITY\":\"4\",\"_HOSTNAME\":\"n1\","
        "\"SYSLOG_IDENTIFIER\":\"till\",\"_PID\":\"9\",\"MESSAGE\":\"Slow\\nsecond line\"}\n"
        "{\"__REALTIME_TIMESTAMP\":\"1711360801000000\",\"PRIORITY\":\"6\",\"_HOSTNAME\":\"n2\",\"_"
        "COMM\":\"till\",\"MESSAGE\":[27,91,49,109,79,107]}\n"
        "{\"__REALTIME_TIMESTAMP\":\"1711360802000000\",\"PRIORITY\":\"6\",\"_HOSTNAME\":\"n1\","
        "\"SYSLOG_IDENTIFIER\":\"till\",\"MESSAGE\":\"Paid\",\"ORDER\":\"7\"}\n";

    assert_string_equal(records_in(log, "time level stream lines message", ""),
                        "2024-03-25T10:00:00.250Z|WARN|host/n1/till|1|Slow\n"
                        "second line\n"
                        "2024-03-25T10:00:01.000Z|INFO|host/n2/till|1|Ok\n"
                        "2024-03-25T10:00:02.000Z|INFO|host/n1/till|1|Paid\tORDER=7\n");
    assert_string_equal(records_in(log, "line", "--where ORDER=7"), "3\n");
}

static void a_pattern_may_be_for_the_text_inside(void **state)
{
    assert_string_equal(
        records_in("a-1  | <WARN> one\n", "host level message", "--pattern '^<(?<level>\\w+)>'"),
        "a-1|WARN|one\n");
}

static void long_streams_come_back_whole_and_in_place(void **state)
{
    shell_ok("seq 60000 | awk '{ print \"s-\" $1 %% 3 \"  | 2024-03-25 10:00:00 INFO Sold item \" "
             "$1 }' >a.log");

    assert_string_equal(
        shell_ok("lagstitch records a.log | awk '$3 == \"a.log:\" NR && $NF == NR' | wc -l"),
        "60000\n");
    assert_contains(shell("TMPDIR=absent lagstitch records a.log").err, "TMPDIR");
}

static void streams_past_the_limit_keep_their_prefix(void **state)
{
    shell_ok("seq 2003 | sed 's,.*,[pod/p&/app] hello,' >a.log");

    struct result result = shell("lagstitch records --json a.log | tail -n 4");
    assert_contains(result.out, "\"stream\":\"pod/p2000/app\"");
    assert_contains(result.out, "\"thread\":\"pod/p2003/app\"");
    assert_contains(result.err,
                    "3 lines of programs past the 2,000th as one log (first: a.log:2001)");
}

/* Three pods share the orders. The last is down from 20 s to 50 s, and then starts again. */
static void write_pods(void)
{
    shell_ok(
        "seq 0 179 | awk '{ pod = $1 %% 3; t = int($1 / 3); if (pod == 2 && t > 20 && t < 50) "
        "next; "
        "folder = \"pods/shop_till-\" pod \"_0a1b2c3d-0000-4000-8000-00000000000\" pod \"/app\"; "
        "system(\"mkdir -p \" folder); file = folder \"/\" (pod == 2 && t >= 50) \".log\"; "
        "printf \"2024-03-25T10:00:%%02d.5Z stdout F Order %%d finished in 900 ms\\n\", t, $1 "
        ">file; "
        "if (pod == 2 && t == 20) print \"2024-03-25T10:00:20.6Z stderr F panic: no change\" >file "
        "}'");
}

static void pods_are_resources_and_restarts_are_attempts(void **state)
{
    write_pods();
    assert_string_equal(table_of("type count kind", "lagstitch objects --types --json pods"),
                        "pod|3|host\norder|151|work\nattempt|2|other\n");
    assert_string_equal(table_of("name outcome", "lagstitch objects --json pods | grep attempt"),
                        "till-2/app (try 1)|failed\ntill-2/app (try 2)|\n");
    assert_contains(shell_ok("lagstitch objects --json pods | grep 'try 2'"), "\"retry of\"");
}

static void a_restart_is_a_finding_with_its_last_words(void **state)
{
    write_pods();
    shell_ok("lagstitch summarize pods -o pods.summary && tar cf pods.tar pods");

    static const char *const inputs[] = {"pods", "pods.summary", "pods.tar"};
    for (size_t i = 0; i < LAG_COUNT_OF(inputs); i++) {
        const char *screen = shell_ok("lagstitch %s", inputs[i]);

        assert_contains(screen, "till-2/app was restarted 1 time");
        assert_contains(screen, "0.log:22  panic: no change");
        assert_lacks(screen, " 2. ");
    }
}

static void a_shippers_copy_of_docker_lines_is_not_joined(void **state)
{
    assert_string_equal(
        records_in("{\"log\":\"one\",\"stream\":\"stdout\",\"time\":\"2024-03-25T10:00:00Z\"}\n"
                   "{\"log\":\"two\",\"stream\":\"stdout\",\"time\":\"2024-03-25T10:00:01Z\"}\n",
                   "message", ""),
        "one\ntwo\n");
    assert_string_equal(
        records_in("{\"log\":\"one\\n\",\"pod\":\"web-0\",\"time\":\"2024-03-25T10:00:00Z\"}\n",
                   "message fields", ""),
        "one|{\"pod\":\"web-0\"}\n");
}

static void odd_docker_lines_are_not_misread_in_silence(void **state)
{
    write_file(
        "d.json",
        lag_text_of(
            "{\"log\":\"one\\n\",\"stream\":\"stdout\",\"time\":\"2024-03-25T10:00:01Z\",\"seen\":"
            "1}\n"
            "{\"log\":\"two\\n\",\"stream\":\"stdout\",\"time\":\"2024-03-25T10:00:02Z\"}\n"
            "{\"log\":\"three\\n\",\"stream\":\"stdout\",\"time\":\"2024-03-25T10:00:03Z\"}\n"));
    shell_ok("(echo '['; sed '$!s/$/,/' d.json; echo ']') | python3 -m json.tool >array.json");

    assert_string_equal(
        string_field(json_array_get(parse_items(shell_ok("lagstitch records --json d.json")), 0),
                     "message"),
        "one");
    assert_contains(shell("lagstitch records array.json").err, "jq -c");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(compose_keeps_each_services_trace_whole),
        IN_SCRATCH(each_service_has_its_own_layout),
        IN_SCRATCH(levels_and_ids_before_a_bar_are_no_services),
        IN_SCRATCH(cri_fragments_are_joined),
        IN_SCRATCH(the_other_output_may_come_between_fragments),
        IN_SCRATCH(docker_lines_lose_their_json_and_colours),
        IN_SCRATCH(the_envelope_gives_zone_and_decimals),
        IN_SCRATCH(kubectl_prefixes_name_the_pod),
        IN_SCRATCH(the_journal_gives_host_level_and_fields),
        IN_SCRATCH(a_pattern_may_be_for_the_text_inside),
        IN_SCRATCH(long_streams_come_back_whole_and_in_place),
        IN_SCRATCH(streams_past_the_limit_keep_their_prefix),
        IN_SCRATCH(pods_are_resources_and_restarts_are_attempts),
        IN_SCRATCH(a_restart_is_a_finding_with_its_last_words),
        IN_SCRATCH(a_shippers_copy_of_docker_lines_is_not_joined),
        IN_SCRATCH(odd_docker_lines_are_not_misread_in_silence),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
