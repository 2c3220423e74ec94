/* JSON Lines, logfmt, the user's own pattern, and files that mix forms. */
#include "support/table.h"

#define TEN "2024-03-25T10:00:00.250Z"

static void the_usual_libraries_give_one_record(void **state)
{
    static const char *const lines[] = {
        "{\"level\":40,\"time\":1711360800250,\"name\":\"shop\",\"msg\":\"slow\"}",
        "{\"level\":\"warn\",\"ts\":1711360800.25,\"logger\":\"shop\",\"msg\":\"slow\"}",
        "{\"level\":\"warn\",\"ts\":1.71136080025e+09,\"logger\":\"shop\",\"msg\":\"slow\"}",
        "{\"@timestamp\":\"2024-03-25T12:00:00.250+02:00\",\"log\":{\"level\":\"WARN\",\"logger\":"
        "\"shop\"},\"message\":\"slow\"}",
        "{\"asctime\": \"2024-03-25 10:00:00,250\", \"levelno\": 30, \"name\": \"shop\", "
        "\"message\": \"slow\"}",
        "{\"instant\":{\"epochSecond\":1711360800,\"nanoOfSecond\":250000000},\"level\":\"WARN\","
        "\"loggerName\":\"shop\",\"message\":\"slow\"}",
        "{\"@t\":\"2024-03-25T10:00:00.2500000Z\",\"@l\":\"Warning\",\"@m\":\"slow\","
        "\"SourceContext\":\"shop\"}",
        "{\"timeUnixNano\":\"1711360800250000000\",\"severityNumber\":13,\"body\":\"slow\","
        "\"logger\":\"shop\"}",
        "{\"timestamp\":1711360800.25,\"level\":4,\"short_message\":\"slow\",\"logger\":\"shop\"}",
        "{\"date\":\"2024-03-25\",\"time\":\"10:00:00.250\",\"level\":300,\"event\":\"slow\","
        "\"logger\":\"shop\"}",
        "{\"loggedAt\":\"25/Mar/2024:10:00:00.250 "
        "+0000\",\"Severity\":\"W\",\"Text\":\"slow\",\"logger\":\"shop\"}",
        "ts=2024-03-25T10:00:00.25Z level=warn logger=shop msg=slow",
        "level=warning time=\"2024-03-25 10:00:00.250\" msg=\"slow\" logger=\"shop\"",
    };

    for (size_t i = 0; i < LAG_COUNT_OF(lines); i++)
        assert_string_equal(records_in(lines[i], "time level logger message fields", ""),
                            TEN "|WARN|shop|slow|{}\n");
}

static void other_keys_stay_as_fields(void **state)
{
    const char *log =
        "{\"time\":1711360800,\"msg\":\"paid\",\"order\":{\"id\":7,\"tags\":[\"a\",\"b\"]},"
        "\"note\":\"say \\\"hi\\\"\\n\",\"big\":12345678901234567890123,\"zip\":\"007\",\"odd "
        "key\":NaN,\"none\":null}\n";

    assert_string_equal(records_in(log, "fields", ""),
                        "{\"big\":\"12345678901234567890123\",\"note\":\"say "
                        "\\\"hi\\\"\\n\",\"odd_key\":\"NaN\",\"order.id\":7,\"order.tags\":\"["
                        "\\\"a\\\",\\\"b\\\"]\",\"zip\":\"007\"}\n");
    assert_contains(shell_ok("lagstitch records a.log"), "paid  big=1234");
}

static void where_reads_fields_of_any_log(void **state)
{
    const char *json = "{\"time\":1711360800,\"msg\":\"one\",\"user\":\"Ann Lee\"}\n"
                       "{\"time\":1711360801,\"msg\":\"two\",\"user\":\"Bo\"}\n"
                       "{\"time\":1711360802,\"msg\":\"three\"}\n";
    const char *text = "2024-03-25 10:00:00 INFO Signed in user=ann\n"
                       "2024-03-25 10:00:01 INFO Signed in superuser=ann\n";

    assert_string_equal(records_in(json, "message", "--where 'user=ann *'"), "one\n");
    assert_string_equal(records_in(json, "message", "--where 'user=*'"), "one\ntwo\n");
    assert_string_equal(records_in(text, "line", "--where user=ann"), "1\n");
}

static void a_stack_field_becomes_lines_of_the_message(void **state)
{
    const char *log = "{\"time\":1711360800,\"message\":\"failed\",\"stack_trace\":\"IOException: "
                      "full\\n\\tat a.B.c(B.java:1)\\n\"}\n";

    assert_string_equal(records_in(log, "lines message", ""),
                        "1|failed\nIOException: full\n\tat a.B.c(B.java:1)\n");
}

static void damaged_json_is_kept_and_told(void **state)
{
    const char *log = "{\"time\":1711360800,\"level\":\"info\",\"msg\":\"one\"}\n"
                      "{\"time\":1711360801,\"level\":\"warn\",\"msg\":\"cut sho\n"
                      "{\"time\":1711360802,\"msg\":\"a\"}{\"time\":1711360803,\"msg\":\"b\"}\n"
                      "{\"time\":1711360804,\"level\":\"info\",\"msg\":\"four\"}\n";

    assert_string_equal(
        records_in(log, "line level message", ""),
        "1|INFO|one\n"
        "2|WARN|{\"time\":1711360801,\"level\":\"warn\",\"msg\":\"cut sho\n"
        "3||{\"time\":1711360802,\"msg\":\"a\"}{\"time\":1711360803,\"msg\":\"b\"}\n"
        "4|INFO|four\n");
    assert_contains(shell("lagstitch records a.log").err,
                    "2 records of damaged JSON as text (first: a.log:2)");
}

static void json_that_a_strict_parser_refuses_is_read(void **state)
{
    assert_string_equal(
        records_in("{\"msg\":\"caf\xe9\tbar\",\"level\":30}\n", "level message", ""),
        "INFO|caf\xc3\xa9\tbar\n");
    assert_string_equal(records_in("{\"msg\":\"half \\ud83d\",\"level\":30}", "level message", ""),
                        "INFO|half \\ud83d\n");
    assert_string_equal(records_in("{\"msg\":\"\\u001b[31mred\\u001b[0m\"}", "message", ""),
                        "red\n");
}

static void json_nested_past_the_limit_stays_text(void **state)
{
    shell_ok("for depth in 256 257; do { printf '{\"a\":%%.0s' $(seq $depth); printf 1; "
             "printf '}%%.0s' $(seq $depth); echo; } >$depth.log; done");

    assert_lacks(shell("lagstitch records 256.log").err, "damaged");
    assert_contains(shell("lagstitch records 257.log").err, "damaged");
}

static void pretty_json_and_arrays_give_the_same_records(void **state)
{
    static const char *const logs[] = {
        "{\n"
        "  \"time\": 1711360800,\n"
        "  \"in\": {\n"
        "    \"n\": 1\n"
        "  },\n"
        "  \"msg\": \"one\"\n"
        "}\n"
        "{\n"
        "  \"time\": 1711360801,\n"
        "  \"msg\": \"two\"\n"
        "}\n",
        "[\n"
        "  {\n"
        "    \"time\": 1711360800,\n"
        "    \"msg\": \"one\"\n"
        "  },\n"
        "  {\n"
        "    \"time\": 1711360801,\n"
        "    \"msg\": \"two\"\n"
        "  }\n"
        "]\n",
        "[\n"
        "{\"time\":1711360800,\"msg\":\"one\"},\n"
        "{\"time\":1711360801,\"msg\":\"two\"}\n"
        "]\n",
    };

    for (size_t i = 0; i < LAG_COUNT_OF(logs); i++)
        assert_string_equal(records_in(logs[i], "time message", ""),
                            "2024-03-25T10:00:00.000Z|one\n2024-03-25T10:00:01.000Z|two\n");
}

static void an_array_on_one_line_is_told(void **state)
{
    records_in("[{\"time\":1711360800,\"msg\":\"one\"},{\"time\":1711360801,\"msg\":\"two\"}]\n",
               "line", "");
    assert_contains(shell("lagstitch records a.log").err, "jq -c");
}

static void text_and_json_share_a_file(void **state)
{
    const char *log = "[2024-03-25 10:00:00 +0000] [7] [INFO] Booting\n"
                      "{\"time\":1711360801,\"level\":\"info\",\"msg\":\"one\"}\n"
                      "{\"time\":1711360802,\"level\":\"error\",\"msg\":\"two\"}\n"
                      "panic: no cart\n"
                      "\n"
                      "goroutine 1 [running]:\n"
                      "main.main()\n"
                      "\t/app/main.go:9 +0x1d\n"
                      "{\"time\":1711360803,\"level\":\"info\",\"msg\":\"three\"}\n";

    assert_string_equal(records_in(log, "line lines level", ""),
                        "1|1|INFO\n2|1|INFO\n3|6|ERROR\n9|1|INFO\n");
}

static void a_dump_without_a_time_continues_its_record(void **state)
{
    const char *log = "2024-03-25 10:00:00 INFO Loaded:\n"
                      "{\"size\":3}\n"
                      "pool=4 wait=2\n"
                      "2024-03-25 10:00:01 INFO Ready\n"
                      "2024-03-25 10:00:02 INFO Open\n"
                      "2024-03-25 10:00:03 INFO Shut\n";

    assert_string_equal(records_in(log, "lines", ""), "3\n1\n1\n1\n");
}

static void lines_with_other_stamps_are_records_too(void **state)
{
    shell_ok("seq 30 | sed 's/.*/2024-03-25 10:00:00 INFO web: request & came/' >a.log");
    write_file("rest", lag_text_of("25-Mar-2024 10:00:01.000 SEVERE [main] another library speaks\n"
                                   "10.0.0.1 - - [25/Mar/2024:10:00:02 +0000] \"GET /\" 200\n"
                                   "it quoted: 2024-03-25 10:00:03 INFO no record\n"));

    assert_string_equal(
        table_of("time level lines", "cat a.log rest | lagstitch records --json - | tail -n 2"),
        "2024-03-25T10:00:01.000Z|ERROR|1\n2024-03-25T10:00:02.000Z||2\n");
}

static void java_util_logging_has_its_level_below(void **state)
{
    const char *log = "Mar 25, 2024 1:00:00 PM shop.Till open\n"
                      "INFO: Till 4 opened\n"
                      "Mar 25, 2024 1:00:01 PM shop.Till pay\n"
                      "SEVERE: Payment failed\n"
                      "java.io.IOException: no line\n";

    assert_string_equal(records_in(log, "time level logger lines message", ""),
                        "2024-03-25T13:00:00.000Z|INFO|shop.Till|2|Till 4 opened\n"
                        "2024-03-25T13:00:01.000Z|ERROR|shop.Till|3|Payment failed\n"
                        "java.io.IOException: no line\n");
}

static void traces_stay_whole_without_stamps(void **state)
{
    const char *log = "job 1 failed\n"
                      "Traceback (most recent call last):\n"
                      "  File \"a.py\", line 3, in <module>\n"
                      "KeyError: 4\n"
                      "job 2 failed\n"
                      "java.lang.IllegalStateException: full\n"
                      "\tat a.B.c(B.java:1)\n"
                      "panic: no cart\n"
                      "\n"
                      "goroutine 1 [running]:\n"
                      "main.(*Till).Pay(0xc000010000, {0x0, 0x0})\n"
                      "\t/app/main.go:9 +0x1d\n"
                      "created by main.main\n"
                      "\t/app/main.go:4 +0x2a\n"
                      "job 3 done (at last)\n";

    assert_string_equal(records_in(log, "line lines", ""), "1|4\n5|3\n8|7\n15|1\n");
}

static const char odd_log[] = "w|till-2|7~25.03.2024~10:00:00.250~Paid\n"
                              "  in cash\n"
                              "i|till-1|8~25.03.2024~10:00:01.000~Shut\n";

static void a_pattern_overrules_the_layout(void **state)
{
    const char *pattern =
        "--pattern '^.\\|(?<thread>.*?)\\|(?<order>\\d+)~(?<date>.*?)~(?<time>.*?)~'";

    assert_string_equal(records_in(odd_log, "time thread fields lines message", pattern),
                        TEN "|till-2|{\"order\":7}|2|Paid\n"
                            "  in cash\n"
                            "2024-03-25T10:00:01.000Z|till-1|{\"order\":8}|1|Shut\n");
}

static void each_file_takes_the_pattern_that_fits_it(void **state)
{
    write_file("logs/a.log", lag_text_of("<WARN> one\n"));
    write_file("logs/b.log", lag_text_of("two (ERROR)\n"));
    write_file("logs/c.log", lag_text_of("2024-03-25 10:00:00 INFO Opened\n"));

    const char *command = "lagstitch records --json --pattern '^<(?<level>\\w+)>' --pattern "
                          "'^(?<message>.*) \\((?<level>\\w+)\\)' logs";
    assert_string_equal(table_of("level message", "%s", command),
                        "WARN|one\nERROR|two\nINFO|Opened\n");
    assert_contains(shell("%s", command).err, "no --pattern fits (logs/c.log)");
}

static void a_bad_pattern_is_explained(void **state)
{
    struct result unclosed = shell("lagstitch records --pattern '(?<time>a' a.log");
    struct result unnamed = shell("lagstitch records --pattern '(a)' a.log");

    assert_int_equal(unclosed.status, 2);
    assert_contains(unclosed.err, "missing closing parenthesis at column 10");
    assert_int_equal(unnamed.status, 2);
    assert_contains(unnamed.err, "named groups");
}

static void an_access_line_is_taken_apart(void **state)
{
    const char *log = "10.0.0.1 - ann [25/Mar/2024:12:00:00 +0200] \"GET /a?q=\\\"b\\\" HTTP/1.1\" "
                      "200 512 \"-\" \"curl 8\" 0.031 up=db:5432 tls\n";

    assert_string_equal(
        records_in(log, "time message fields", ""),
        "2024-03-25T10:00:00.000Z|GET /a?q=\\\"b\\\" "
        "HTTP/"
        "1.1|{\"bytes\":512,\"client\":\"10.0.0.1\",\"duration\":0.031,\"extra_a\":\"tls\","
        "\"status\":200,\"up\":\"db:5432\",\"user\":\"ann\",\"user_agent\":\"curl 8\"}\n");
}

static void exponents_become_decimals_but_ids_stay(void **state)
{
    records_in("{\"a\":1.72E+02,\"b\":5e-05,\"c\":\"15e05\"}", "fields", "");
    assert_contains(shell_ok("lagstitch records a.log"), "a=172.0 b=0.00005 c=15e05");
}

static void pasted_spaces_change_nothing(void **state)
{
    assert_string_equal(records_in("2024-03-25\u00a0"
                                   "10:00:00\u00a0WARN\u00a0Slow  \n   \n",
                                   "time level message", ""),
                        "2024-03-25T10:00:00.000Z|WARN|Slow\n");
}

static void text_among_json_is_told(void **state)
{
    records_in("# exported\n"
               "{\"time\":1711360800,\"msg\":\"one\"}\n"
               "{\"time\":1711360801,\"msg\":\"two\"}\n",
               "line", "");
    assert_contains(shell("lagstitch records a.log").err,
                    "plain text that stands among JSON, in 1 record (a.log:1)");
}

static void tags_before_the_level_are_fields(void **state)
{
    assert_string_equal(
        records_in("2024-03-25T10:00:00.250Z tid=ab jid=9f elapsed=0.5 WARN: done late\n",
                   "time level thread message fields", ""),
        TEN "|WARN|ab|done late|{\"elapsed\":0.5,\"jid\":\"9f\"}\n");
}

static void a_stamp_on_its_own_line_heads_the_paragraph_below(void **state)
{
    const char *log = "[Mon Mar 25 10:00:00 2024]\n"
                      "rule fetch:\n"
                      "    jobid: 4\n"
                      "\n"
                      "[Mon Mar 25 10:00:09 2024]\n"
                      "Finished job 4.\n";

    assert_string_equal(records_in(log, "line message", ""),
                        "1|rule fetch:\n    jobid: 4\n5|Finished job 4.\n");
    assert_string_equal(table_of("name duration_s", "lagstitch objects --json a.log"), "job 4|9\n");
}

static void sizes_and_counters_are_no_duration(void **state)
{
    static const struct {
        const char *extensions;
        const char *duration; /* NULL for none */
    } cases[] = {
        {"420 0.024 [web-80] [] 10.1.1.2:80 12 0.020 200", "duration=0.024"},
        {"17 \"web@docker\" \"http://10.0.0.2:80\" 3ms", "duration=3ms"},
        {"1.3 4kb 250us", "duration=250us"},
        {"10.1.1.2 5120", "duration=5120"},
        {"420 5120", NULL},
    };

    for (size_t i = 0; i < LAG_COUNT_OF(cases); i++) {
        const char *line = until_test_ends(lag_format(
            "::1 - - [25/Mar/2024:10:00:00 +0000] \"GET / HTTP/1.1\" 200 12 \"-\" \"curl\" %s\n",
            cases[i].extensions));

        write_file("a.log", lag_text_of(line));
        if (cases[i].duration)
            assert_contains(shell_ok("lagstitch records a.log"), cases[i].duration);
        else
            assert_lacks(shell_ok("lagstitch records a.log"), "duration");
    }
}

static void small_levels_are_syslogs_only_with_evidence(void **state)
{
    const char *log = "{\"time\":1711360800,\"level\":0,\"msg\":\"slog\"}\n"
                      "{\"time\":1711360801,\"level\":2,\"short_message\":\"gelf\"}\n"
                      "{\"time\":1711360802,\"severity\":3,\"msg\":\"syslog\"}\n"
                      "{\"time\":1711360803,\"level\":\"ERROR+4\",\"msg\":\"slog\"}\n";

    assert_string_equal(records_in(log, "level fields", ""),
                        "|{\"level\":0}\nFATAL|{}\nERROR|{}\nERROR|{}\n");
}

static void json_after_a_header_gives_fields(void **state)
{
    const char *log =
        "2024-03-25 10:00:00 INFO {\"id\": \"a\", \"event\": \"done\", \"status\": 500}\n"
        "2024-03-25 10:00:01 INFO {\"id\": \"b\", \"level\": \"error\"}\n"
        "2024-03-25 10:00:02 INFO {\"id\": \"c\", \"cut\n";
    const char *syslog = "Mar 25 10:00:00 n1 etcd[1]: {\"level\": \"warn\", \"msg\": \"slow\"}\n";

    assert_string_equal(records_in(log, "level logger message fields", ""),
                        "INFO||done|{\"id\":\"a\",\"status\":500}\n"
                        "INFO|||{\"id\":\"b\",\"level\":\"error\"}\n"
                        "INFO||{\"id\": \"c\", \"cut|{}\n");
    assert_string_equal(records_in(log, "line", "--where status=500"), "1\n");
    assert_string_equal(records_in(syslog, "level host logger message", ""), "WARN|n1|etcd|slow\n");
}

static void levels_are_found_at_the_head_of_a_message(void **state)
{
    const char *shipped = "{\"timestamp\":1711360800,\"message\":\"ERROR no disk\"}\n"
                          "{\"timestamp\":1711360801,\"log\":\"2024-03-25 10:00:01 [WARN] slow\"}\n"
                          "{\"timestamp\":1711360802,\"message\":\"Error rate is 0\"}\n"
                          "{\"timestamp\":1711360803,\"message\":\"ERROR_LIMIT is 5\"}\n";

    assert_string_equal(records_in(shipped, "line level", ""), "1|ERROR\n2|WARN\n3|\n4|\n");
    assert_string_equal(
        records_in("ERROR:root:boom\nINFO:shop.db:up: 3 s\n", "level logger message", ""),
        "ERROR|root|boom\nINFO|shop.db|up: 3 s\n");
    assert_string_equal(records_in("t=1711360800 lvl=eror msg=boom\n", "level", ""), "ERROR\n");
}

static void a_traceback_keeps_an_exception_of_any_name(void **state)
{
    const char *plain = "ERROR:root:boom\n"
                        "Traceback (most recent call last):\n"
                        "  File \"a.py\", line 1, in get\n"
                        "queue.Empty\n"
                        "INFO:root:ok\n";
    const char *stream = "2024-03-25T10:00:00Z stderr F ERROR:root:boom\n"
                         "2024-03-25T10:00:00Z stderr F Traceback (most recent call last):\n"
                         "2024-03-25T10:00:00Z stderr F   File \"a.py\", line 1, in get\n"
                         "2024-03-25T10:00:00Z stderr F socket.timeout: timed out\n"
                         "2024-03-25T10:00:00Z stderr F shop.db: closed\n";

    assert_string_equal(records_in(plain, "line lines", ""), "1|4\n5|1\n");
    assert_string_equal(records_in(stream, "line lines", ""), "1|4\n5|1\n");
}

static void rarer_stamps_are_found(void **state)
{
    static const char *const lines[] = {
        "{\"timestamp\":{\"seconds\":1711360800,\"nanos\":250000000},\"severity\":\"WARNING\","
        "\"message\":\"too slow\"}",
        "{\"timestampSeconds\":1711360800,\"timestampNanos\":250000000,\"severity\":\"WARNING\","
        "\"message\":\"too slow\"}",
        "{\"msec\":\"1711360800.250\",\"level\":\"warn\",\"msg\":\"too slow\"}",
        "WARN[2024-03-25T11:00:00.25+01:00] too slow",
        "timestamp='2024-03-25T10:00:00.25Z' level='warning' event='too slow'",
        "1.71136080025e+09\tWARN\ttoo slow",
    };

    for (size_t i = 0; i < LAG_COUNT_OF(lines); i++)
        assert_string_equal(records_in(lines[i], "time level message fields", ""),
                            TEN "|WARN|too slow|{}\n");
}

static void quotes_of_one_kind_may_hold_the_other(void **state)
{
    const char *log = "ts=1711360800 msg='it\\'s \"a\"'\n"
                      "ts=1711360801 msg=\"set a='b c'\"\n";

    assert_string_equal(records_in(log, "message", ""), "it's \"a\"\nset a='b c'\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(the_usual_libraries_give_one_record),
        IN_SCRATCH(other_keys_stay_as_fields),
        IN_SCRATCH(where_reads_fields_of_any_log),
        IN_SCRATCH(a_stack_field_becomes_lines_of_the_message),
        IN_SCRATCH(damaged_json_is_kept_and_told),
        IN_SCRATCH(json_that_a_strict_parser_refuses_is_read),
        IN_SCRATCH(json_nested_past_the_limit_stays_text),
        IN_SCRATCH(pretty_json_and_arrays_give_the_same_records),
        IN_SCRATCH(an_array_on_one_line_is_told),
        IN_SCRATCH(text_and_json_share_a_file),
        IN_SCRATCH(a_dump_without_a_time_continues_its_record),
        IN_SCRATCH(lines_with_other_stamps_are_records_too),
        IN_SCRATCH(java_util_logging_has_its_level_below),
        IN_SCRATCH(traces_stay_whole_without_stamps),
        IN_SCRATCH(a_pattern_overrules_the_layout),
        IN_SCRATCH(each_file_takes_the_pattern_that_fits_it),
        IN_SCRATCH(a_bad_pattern_is_explained),
        IN_SCRATCH(an_access_line_is_taken_apart),
        IN_SCRATCH(exponents_become_decimals_but_ids_stay),
        IN_SCRATCH(pasted_spaces_change_nothing),
        IN_SCRATCH(text_among_json_is_told),
        IN_SCRATCH(tags_before_the_level_are_fields),
        IN_SCRATCH(a_stamp_on_its_own_line_heads_the_paragraph_below),
        IN_SCRATCH(sizes_and_counters_are_no_duration),
        IN_SCRATCH(small_levels_are_syslogs_only_with_evidence),
        IN_SCRATCH(json_after_a_header_gives_fields),
        IN_SCRATCH(levels_are_found_at_the_head_of_a_message),
        IN_SCRATCH(a_traceback_keeps_an_exception_of_any_name),
        IN_SCRATCH(rarer_stamps_are_found),
        IN_SCRATCH(quotes_of_one_kind_may_hold_the_other),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
