/* Inputs that grow, rotate and fall silent while `sessions` reads them. */
#include "support/table.h"

#define FOLLOW "lagstitch sessions --follow --time 1 --session 2 --time-unit ms "

/*
 * `await TEXT [FILE]` waits until the file has the text. `finish` is Ctrl-C. With these options
 * sessions close soon after all inputs have fallen silent.
 */
#define PRELUDE                                                                                   \
    "set -em; trap 'kill $pid 2>/dev/null || true' EXIT; mkdir -p in; : > out;"                   \
    "await() { for _ in $(seq 600); do grep -q -- \"$1\" ${2:-out} && return; sleep 0.05; done; " \
    "false; };"                                                                                   \
    "follow() { " FOLLOW "--json \"$@\" > out 2> err & pid=$!; };"                                \
    "finish() { kill -INT $pid; wait $pid; };"                                                    \
    "quick='--gap 10ms --lateness 0s --idle 100ms';"

static const char *sessions_seen(void)
{
    return table_of("session records", "sort out");
}

static void a_line_is_read_only_once_it_is_whole(void **state)
{
    shell_ok(PRELUDE "printf '1000,a\\n1000000,b' > in/app.log; follow $quick in; await '\"a\"';"
                     "printf 'ee\\n' >> in/app.log; await bee; finish");

    assert_string_equal(sessions_seen(), "a|1\nbee|1\n");
}

static void a_file_that_is_renamed_is_read_to_its_end_and_only_once(void **state)
{
    shell_ok(PRELUDE "echo 1000,old > in/app.log; follow $quick in; await old;"
                     "mv in/app.log in/app.log.1; echo 1000000,tail >> in/app.log.1; await tail;"
                     "echo 2000000,new > in/app.log; await new; gzip in/app.log.1;"
                     "echo 3000000,other > in/b.log; await other; finish");

    assert_string_equal(sessions_seen(), "new|1\nold|1\nother|1\ntail|1\n");
    assert_contains(read_file("err"), "did not read 1 new file");
}

static void a_named_file_is_taken_up_again_when_it_is_replaced(void **state)
{
    shell_ok(PRELUDE "echo 1000,old > app.log; follow $quick app.log; await old;"
                     "rm app.log; sleep 0.3; echo 1000000,new > app.log; await new; finish");

    assert_string_equal(sessions_seen(), "new|1\nold|1\n");
}

static void a_file_that_is_copied_and_truncated_is_read_from_its_start(void **state)
{
    shell_ok(
        PRELUDE
        "echo 1000,old > in/app.log; follow $quick in; await old;"
        "cp in/app.log in/app.log.1; echo 1000000,longer-than-before > in/app.log; await longer;"
        "echo 2000000,other > in/b.log; await other; finish");

    assert_string_equal(sessions_seen(), "longer-than-before|1\nold|1\nother|1\n");
    assert_contains(read_file("err"), "1 truncation");
}

static void more_files_can_be_followed_than_can_be_open(void **state)
{
    shell_ok(PRELUDE "for i in $(seq 1300); do echo 1000,first$i > in/$i.log; done; ulimit -n 256;"
                     "follow --gap 1s --lateness 1000000s --idle 100ms in;"
                     "for i in $(seq 1300); do printf '%%s\\n' 1001,first$i 9000000000,last{,,} >> "
                     "in/$i.log; done;"
                     "await first999; finish");

    assert_string_equal(shell_ok("grep -c '\"first.*\"records\":2,' out"), "1300\n");
}

static void an_idle_input_holds_nothing_back_and_is_late_when_it_returns(void **state)
{
    shell_ok(PRELUDE "echo 1000,quiet > in/a.log; printf '1000,busy\\n9000000,later\\n' > in/b.log;"
                     "follow $quick --rejects rejects in; await busy;"
                     "echo 1001,straggler >> in/a.log; await straggler rejects; finish");

    assert_string_equal(table_of("reason file line", "cat rejects"), "late|in/a.log|2\n");
    assert_lacks(read_file("out"), "straggler");
}

static void an_interruption_closes_the_open_sessions(void **state)
{
    shell_ok(PRELUDE "mkfifo pipe; follow --gap 1h --rejects rejects pipe; exec 3> pipe;"
                     "printf '1000,a\\n2000,a\\n3000,a\\n3001,\\n' >&3; await session rejects; "
                     "test ! -s out; finish");

    assert_string_equal(table_of("session records closed_by", "cat out"), "a|3|end of input\n");
}

static void a_pipe_gives_sessions_before_it_ends(void **state)
{
    shell_ok(
        PRELUDE
        "{ printf '%%s\\n' 1000,a 90000,b 90001,b 90002,b; await '\"a\"' >&2; echo 90003,b; } |"
        "lagstitch sessions --json --time 1 --session 2 --time-unit ms - > out");

    assert_string_equal(sessions_seen(), "a|1\nb|4\n");
}

static void a_terminal_gets_a_live_view_and_the_totals_at_the_end(void **state)
{
    shell_ok(PRELUDE "printf '1000,a,0,web\\n1001,a,0-0,db\\n' > in/a.log;"
                     "{ await 'web -> db' >&2; printf '\\003'; await '^.*J1 session' >&2; } |"
                     "script -qefc \"exec " FOLLOW
                     "--transaction 3 --service 4 $quick in\" /dev/null > out");

    assert_contains(read_file("out"), "Following 1 input");
    assert_contains(read_file("out"), "Closed from 1970-01-01T00:00:02");
}

static void copies_are_known_by_their_bytes_and_not_by_their_names(void **state)
{
    shell_ok(
        PRELUDE
        "printf '1000,old\\n1001,old\\n' > in/worker; follow $quick in; await old;"
        "mkdir in/kept; cp in/worker in/kept/copy; echo 1000000,second > in/worker-2; await second;"
        "{ cat in/worker; echo 2000000,synced; } > longer; mv longer in/worker; await synced; "
        "finish");

    assert_string_equal(sessions_seen(), "old|2\nsecond|1\nsynced|1\n");
}

static void a_banner_or_a_missing_header_loses_no_records(void **state)
{
    shell_ok(PRELUDE "echo 'Listening on port 8080, hello' > in/a.csv; follow --time ts --session "
                     "sid $quick in; sleep 0.3;"
                     "printf 'ts,ipv4,sid\\n1000,x,first\\n' >> in/a.csv; await first;"
                     "echo 1000000,x,second > in/b.csv; await second;"
                     "printf 'sid,ts\\nthird,2000000\\n' > in/a.csv; await third; finish");

    assert_string_equal(sessions_seen(), "first|1\nsecond|1\nthird|1\n");
}

static void a_mistyped_field_is_told_of_at_once(void **state)
{
    shell_ok(PRELUDE "{ echo ts,sid; seq -f %%g,a 10; } > in/a.csv; follow --session id $quick in; "
                     "await \"no field 'id'\" err");
}

static void one_wild_time_on_a_quiet_input_makes_nothing_late(void **state)
{
    shell_ok(PRELUDE "echo 1000,first > in/a; follow $quick in; await first; echo "
                     "900000000000,wild >> in/a; sleep 0.5;"
                     "printf '1000000,next\\n%%.0s' 1 2 3 >> in/a; await next; finish");

    assert_string_equal(sessions_seen(), "first|1\nnext|3\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(a_line_is_read_only_once_it_is_whole),
        IN_SCRATCH(a_file_that_is_renamed_is_read_to_its_end_and_only_once),
        IN_SCRATCH(a_named_file_is_taken_up_again_when_it_is_replaced),
        IN_SCRATCH(a_file_that_is_copied_and_truncated_is_read_from_its_start),
        IN_SCRATCH(more_files_can_be_followed_than_can_be_open),
        IN_SCRATCH(an_idle_input_holds_nothing_back_and_is_late_when_it_returns),
        IN_SCRATCH(an_interruption_closes_the_open_sessions),
        IN_SCRATCH(a_pipe_gives_sessions_before_it_ends),
        IN_SCRATCH(a_terminal_gets_a_live_view_and_the_totals_at_the_end),
        IN_SCRATCH(copies_are_known_by_their_bytes_and_not_by_their_names),
        IN_SCRATCH(a_banner_or_a_missing_header_loses_no_records),
        IN_SCRATCH(a_mistyped_field_is_told_of_at_once),
        IN_SCRATCH(one_wild_time_on_a_quiet_input_makes_nothing_late),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
