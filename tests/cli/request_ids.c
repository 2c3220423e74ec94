/* What names a request, on written logs of the program in tests/java/desk. */
#include "support/table.h"

#define JAR " --jar " PROGRAM_FOLDER "/desk.jar "

/* Runs the AWK statements for cases n = 1 to 60, which begin 10 ms apart, at t. */
static void write_cases(const char *statements)
{
    write_file("say.awk", lag_text_of("function stamp(t) {\n"
                                      "  return sprintf(\"2026-03-02T10:00:%06.3fZ\", t / 1000)\n"
                                      "}\n"
                                      "function say(t, thread, text) {\n"
                                      "  print stamp(t), \"DEBUG [\" thread \"]\", text\n"
                                      "}\n"
                                      "function both(t, id) {\n"
                                      "  say(t, \"in\", \"- Opened case \" id)\n"
                                      "  say(t + 3, \"out\", \"- Closed case \" id)\n"
                                      "}\n"
                                      "function hash(n) {\n"
                                      "  return sprintf(\"a%07x\", n * 7919)\n"
                                      "}\n"));
    shell_ok("echo 'BEGIN { for (n = 1; n <= 60; n++) { t = n * 10; %s } }' > cases.awk && "
             "awk -f say.awk -f cases.awk | sort -s -k1,1 > desk.log",
             statements);
}

/* How many requests there are, and the longest. */
static const char *census(void)
{
    return table_of("requests max_s", "lagstitch requests --json --by node" JAR "desk.log");
}

static const char *first_key(void)
{
    return table_of("key", "lagstitch requests --json" JAR "desk.log | sed -n 1p");
}

static void an_id_may_have_only_letters(void **state)
{
    write_cases("both(t, sprintf(\"abcdefg%c%c\", 97 + n % 26, 97 + n / 26))");
    assert_string_equal(census(), "60|0.003\n");
}

static void an_id_may_lie_deep_in_a_text(void **state)
{
    write_cases(
        "both(t, n); say(t + 5, \"clerk\", \"- Filed under room 1 shelf 2 row 3 box 4 case \" n)");
    assert_string_equal(census(), "60|0.005\n");
}

static void an_object_is_known_by_its_identity_while_its_state_changes(void **state)
{
    write_cases("say(t, \"in\", \"- Connected Line@\" hash(n) \"{open}\");"
                "say(t + 3, \"out\", \"- Hung up Line@\" hash(n) \"{closed}\")");

    assert_string_equal(census(), "60|0.003\n");
    assert_string_equal(first_key(), "line=Line@a0001eef\n");
}

static void null_is_no_id(void **state)
{
    write_cases("both(t, n % 25 ? 1000 + n : \"null\")");
    assert_string_equal(census(), "58|0.003\n");
}

static void an_amount_is_no_id(void **state)
{
    write_cases("say(t, \"in\", \"- Rested for \" (100 + n % 50) \" ms\")");
    assert_contains(shell("lagstitch requests" JAR "desk.log").err, "found no requests");
}

static void a_context_may_follow_the_thread(void **state)
{
    write_cases("say(t, \"in\", \"[\" hash(n) \"] - Greeting a caller\");"
                "say(t + 3, \"out\", \"[\" hash(n) \"] - Thanking a caller\")");

    assert_string_equal(census(), "60|0.003\n");
    assert_string_equal(table_of("thread", "lagstitch records --json desk.log | sed -n 1p"),
                        "in\n");
}

static void the_id_is_picked_from_a_context(void **state)
{
    write_cases(
        "say(t, \"in\", \"[user=ann reqId=\" n \" spanId=\" 2 * n \"] - Greeting a caller\");"
        "say(t + 3, \"out\", \"[user=ann reqId=\" n \" spanId=\" 2 * n + 1 \"] - Thanking a "
        "caller\")");

    assert_string_equal(census(), "60|0.003\n");
    assert_string_equal(first_key(), "reqId=1\n");
}

#define JSON_RECORD(time, thread, message)                          \
    "printf \"{%s\\\"thread\\\":\\\"" thread                        \
    "\\\",\\\"level\\\":\\\"DEBUG\\\",\\\"message\\\":\\\"" message \
    "\\\",\\\"request_id\\\":\\\"%s\\\"}\\n\", " time ", hash(n);"
#define TIME_FIELD(time) "\"\\\"time\\\":\\\"\" stamp(" time ") \"\\\",\""

static void the_id_may_be_a_field_of_json(void **state)
{
    write_cases(JSON_RECORD(TIME_FIELD("t"), "in", "Greeting a caller")
                    JSON_RECORD(TIME_FIELD("t + 3"), "out", "Thanking a caller"));

    assert_string_equal(census(), "60|0.003\n");
    assert_string_equal(first_key(), "request_id=a0001eef\n");

    /* A record without a time is taken to be as old as the one before it. */
    shell_ok("sed -i '3,4s/\"time\":\"[^\"]*\",//' desk.log");
    assert_string_equal(census(), "60|0.003\n");
}

static void a_counter_may_start_again(void **state)
{
    write_cases("both(t, n); if (n <= 30) both(t + 5000, n)");

    assert_string_equal(census(), "90|0.003\n");
    assert_contains(shell_ok("lagstitch diagnose" JAR "desk.log"), "Nothing stands out");
}

static void a_retry_stays_in_its_request(void **state)
{
    write_cases("both(t, n); if (n % 20 == 0) both(t + 5000, n)");
    assert_string_equal(census(), "60|5.003\n");
}

static void start_up_is_not_part_of_the_first_request(void **state)
{
    write_cases("if (n == 1) { say(0, \"clerk\", \"- The desk is ready\");"
                "say(3012, \"clerk\", \"- Reading case 1001\") } both(t + 3000, 1000 + n)");
    assert_string_equal(census(), "60|0.003\n");
}

static void a_log_without_stamps_spoils_no_request(void **state)
{
    write_cases("both(t, 1000 + n)");
    shell_ok("seq -f 'Filed under %%g' 1001 1060 > bare.log");

    assert_contains(shell_ok("lagstitch requests" JAR "desk.log bare.log"), "60 requests");
    assert_lacks(shell("lagstitch requests" JAR "bare.log").err, "none print the id");
}

static void the_loggers_class_outweighs_the_text_of_an_object(void **state)
{
    write_cases("say(t, \"in\", \"desk.Desk - Put the call through to "
                "Line[state=open, encrypted=true, direction=inbound, extension=\" n \"]\")");

    assert_string_equal(
        table_of("site", "lagstitch requests --json --per-record" JAR "desk.log | sed -n 1p"),
        "desk.Desk:48\n");
}

static void a_long_pause_needs_only_two_requests(void **state)
{
    write_cases("say(t + (n > 31) * 1500, \"in\", \"- Opened case \" 1000 + n);"
                "say(t + 15 + (n > 29) * 1500, \"out\", \"- Closed case \" 1000 + n)");

    assert_string_equal(
        table_of("title", "lagstitch diagnose --json" JAR "desk.log | grep 'severity.:.problem'"),
        "desk stood still for 1.5 s\n");
    assert_contains(shell_ok("lagstitch diagnose --html -" JAR "desk.log"),
                    "Records of desk in each");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(an_id_may_have_only_letters),
        IN_SCRATCH(an_id_may_lie_deep_in_a_text),
        IN_SCRATCH(an_object_is_known_by_its_identity_while_its_state_changes),
        IN_SCRATCH(null_is_no_id),
        IN_SCRATCH(an_amount_is_no_id),
        IN_SCRATCH(a_context_may_follow_the_thread),
        IN_SCRATCH(the_id_is_picked_from_a_context),
        IN_SCRATCH(the_id_may_be_a_field_of_json),
        IN_SCRATCH(a_counter_may_start_again),
        IN_SCRATCH(a_retry_stays_in_its_request),
        IN_SCRATCH(start_up_is_not_part_of_the_first_request),
        IN_SCRATCH(a_log_without_stamps_spoils_no_request),
        IN_SCRATCH(the_loggers_class_outweighs_the_text_of_an_object),
        IN_SCRATCH(a_long_pause_needs_only_two_requests),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
