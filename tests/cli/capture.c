/* The monitor, as `lagstitch capture` and as the static executable. */
#include "custody/deposit.h"
#include "support/harness.h"

/*
 * Each script starts in an empty sandbox, $C is the custody folder, and $CAPTURE is the monitor.
 * `kept NAME` prints the newest log of that name, and `await TEST` waits until the test holds.
 */
#define PRELUDE                                                                             \
    "set -e; export XDG_STATE_HOME=$PWD/state XDG_CONFIG_HOME=$PWD/config TOP=$PWD\n"       \
    "unset LAGSTITCH_RUN LAGSTITCH_PARENT; C=$PWD/custody; export LAGSTITCH_DIR=$C\n"       \
    "capture() { $CAPTURE --quiet --announce $TOP/urls \"$@\"; }\n"                         \
    "id_of() { grep -F \"/$1\\\"}\" $TOP/urls | tail -1 | cut -d'\"' -f8; }\n"              \
    "kept() { cat \"$C/logs/$(id_of $1)\"; }\n"                                             \
    "deposit() { cat \"$C/deposits/$(id_of $1)\"; }\n"                                      \
    "await() { for _ in {1..6000}; do eval \"$1\" && return; sleep .01; done; exit 99; }\n" \
    "export C; export -f id_of kept await; mkdir -p box; cd box\n"

#define ON_ANOTHER_DEVICE "C=$(mktemp -d -p /dev/shm); trap 'rm -rf $C' EXIT; LAGSTITCH_DIR=$C\n"

static struct result run(const char *script)
{
    return shell("%s%s", PRELUDE, script);
}

static const char *output_of(const char *script)
{
    return shell_ok("%s%s", PRELUDE, script);
}

#define expect(script, output) assert_string_equal(output_of(script), output)

static bool has_roomy_other_device(void)
{
    return shell("test $(stat -c %%d .) != $(stat -c %%d /dev/shm) && "
                 "test $(df --output=avail /dev/shm | tail -1) -gt 1100000")
               .status == 0;
}

static json_t *announced(size_t index)
{
    json_t *item = json_array_get(parse_items(read_file("urls")), index);

    assert_non_null(item);
    return item;
}

static struct lag_uuid announced_id(size_t index)
{
    struct lag_uuid id;

    assert_true(lag_parse_uuid(lag_text_of(string_field(announced(index), "uuid")), &id));
    return id;
}

static struct lag_deposit announced_deposit(size_t index)
{
    struct lag_uuid id = announced_id(index);
    struct lag_deposit deposit;

    assert_null(lag_read_deposit("custody", &id, &deposit));
    return deposit;
}

static void a_linked_log_outlives_its_sandbox_and_has_no_second_copy(void **state)
{
    expect("capture --log a.log -- sh -c 'echo one >a.log; echo two >>a.log'\n"
           "test a.log -ef $C/logs/$(id_of a.log); kept a.log\n"
           "capture --log b.log -- sh -c 'echo three >b.log; rm -r $PWD'; kept b.log",
           "one\ntwo\nthree\n");
}

static void a_deposit_describes_its_log(void **state)
{
    run("capture --run $'r\\n\\\\\\xff' --log a --log sub/a --log ./a --stdout -- "
        "/bin/sh -c 'exit 3' \"it's\" ''");

    LAG_CLEANUP(lag_deposit_deinit) struct lag_deposit first = announced_deposit(0);
    LAG_CLEANUP(lag_deposit_deinit) struct lag_deposit second = announced_deposit(1);
    LAG_CLEANUP(lag_deposit_deinit) struct lag_deposit third = announced_deposit(2);

    assert_string_equal(first.run, "r\n\\\xff");
    assert_string_equal(string_field(announced(0), "run"), "r\n\\\xc3\xbf");
    assert_string_equal(first.command, "/bin/sh -c 'exit 3' 'it'\\''s' ''");
    assert_string_equal(first.name, until_test_ends(lag_format("sh-%.8s/a", first.id.text)));
    assert_string_equal(second.name, until_test_ends(lag_format("sh-%.8s/2-a", first.id.text)));
    assert_contains(third.name, "/stdout");
    assert_contains(first.origin, "/here/box/a");
    assert_string_equal(first.sibling.text, "");
    assert_string_equal(third.sibling.text, first.id.text);
    assert_null(first.parent);
    assert_true(first.start > 0 && first.end >= first.start);
    assert_int_equal(first.exit, 3);
    assert_int_equal(third.exit, 3);
    assert_false(lag_is_abandoned("custody", &first));
}

static void children_link_back_and_share_run_and_folder(void **state)
{
    expect("mkdir $C; echo http://127.0.0.1:1 >$C/address; unset LAGSTITCH_DIR\n"
           "SECRET=hunter2 LAGSTITCH_PARENT=file:///x capture --dir ../custody --log a -- "
           "env -C / $CAPTURE --announce $TOP/urls --log $PWD/b -- true\n"
           "grep -rl hunter2 $C || echo clean",
           "clean\n");

    LAG_CLEANUP(lag_deposit_deinit) struct lag_deposit outer = announced_deposit(0);
    LAG_CLEANUP(lag_deposit_deinit) struct lag_deposit inner = announced_deposit(1);

    assert_null(outer.parent);
    assert_string_equal(inner.parent, string_field(announced(0), "url"));
    assert_contains(inner.parent, "http://127.0.0.1:1/logs/");
    assert_string_equal(inner.run, outer.run);
    assert_int_equal(strlen(outer.run), strlen("env-YYYYMMDD-HHMMSS"));
}

static void announcements_are_safe_and_whole(void **state)
{
    struct result result = run("unset LAGSTITCH_DIR; $CAPTURE --log $'\\e[2J' -- true\n"
                               "ls $TOP/state/lagstitch/custody/logs | wc -l");

    assert_contains(result.err, "/\\x1b[2J is kept as urn:uuid:");
    assert_string_equal(result.out, "1\n");

    json_t *items = parse_items(run("$CAPTURE --json --stdout -- true").err);
    assert_contains(string_field(json_array_get(items, 0), "url"), "urn:uuid:");

    result = run("for i in {1..20}; do capture --log $i -- true & done; wait");
    assert_string_equal(result.err, "");
    assert_int_equal(json_array_size(parse_items(read_file("urls"))), 20);
}

static void a_second_run_leaves_the_first_log_alone(void **state)
{
    expect("for word in one two; do capture --log a -- sh -c \"echo $word >a\"; done\n"
           "capture --log a -- sh -c 'echo more >>a'\n"
           "for id in $(cut -d'\"' -f8 $TOP/urls); do cat $C/logs/$id; echo -; done",
           "one\n-\ntwo\n-\ntwo\nmore\n-\n");
    expect("$CAPTURE --dir /dev/null/x --log a -- sh -c 'echo new >a'; cat a; kept a",
           "new\ntwo\nmore\n");
    expect("capture --log b -- echo one >>b; first=$(id_of b); capture --log b -- echo two >>b\n"
           "cat $C/logs/$first b",
           "one\none\ntwo\n");
}

static void commands_at_the_same_time_share_a_file(void **state)
{
    expect("capture --log a -- bash -c 'exec >>a; echo one; await \"test -e go\"; echo three' &\n"
           "await 'test -s a'; capture --log a -- sh -c 'echo two >>a'; touch go; wait; cat a\n"
           "kept a",
           "one\ntwo\nthree\none\ntwo\n");
}

static void a_file_that_is_made_anew_keeps_its_url(void **state)
{
    expect("capture --log a --log b -- sh -c 'rm a; echo one >a; echo two >new; mv new b'\n"
           "kept a; kept b; wc -l <$TOP/urls",
           "one\ntwo\n2\n");
}

#define ROTATE                                                                              \
    "capture $flags --log a -- sh -c 'for i in $(seq 12); do echo $i >a; mv a a.$i; done; " \
    "echo 13 >a'\n"                                                                         \
    "cat $C/logs/* | sort -n | xargs; find . -type l; cat a.1 a\n"
#define ALL_ROTATED "1 2 3 4 5 6 7 8 9 10 11 12 13\n1\n13\n"

static void every_rotated_file_is_kept(void **state)
{
    expect(ROTATE, ALL_ROTATED);
    assert_contains(read_file("urls"), "/a.12\"");
    expect("rm -r * $C; flags=--copy\n" ROTATE, ALL_ROTATED);
}

static void a_deleted_log_and_the_next_are_both_kept(void **state)
{
    expect("capture --log a -- sh -c 'echo one >a; rm a; echo two >a'; kept a; kept a.1",
           "one\ntwo\n");
}

static void a_log_may_come_late_or_never(void **state)
{
    struct result result =
        run("capture --log x/y/a --log b --log no/c -- bash -c 'mkdir -p x/y; echo one >x/y/a\n"
            "await \"test x/y/a -ef $C/logs/$(id_of a)\"; rm -r x'; kept a; kept b; kept c");

    assert_int_equal(result.status, 0);
    assert_string_equal(result.out, "one\n");
    assert_contains(result.err, "no/c: was never seen");
}

static void programs_that_mind_an_existing_file_find_none(void **state)
{
    expect("capture --copy --log a -- sh -C -c 'echo one >a'; kept a; stat -c %h a\n"
           "capture --log w.makeflowlog -- sh -C -c 'echo two >w.makeflowlog'; kept w.makeflowlog",
           "one\n1\ntwo\n");
}

static void a_copy_follows_growth_truncation_and_deletion(void **state)
{
    expect("echo stale >a; capture --copy --log a -- bash -c 'echo one >a\n"
           "await \"kept a | grep -q one\"; echo two >a; await \"kept a.1 | grep -q two\"\n"
           "echo three >>a; rm a'; kept a; echo -; kept a.1",
           "one\n-\ntwo\nthree\n");
}

static void across_devices_a_link_stands_in_until_the_end(void **state)
{
    if (!has_roomy_other_device())
        skip();
    expect(ON_ANOTHER_DEVICE "capture --log a -- sh -c 'test -L a && echo one >a'\n"
                             "test ! -L a; cat a; kept a; first=$(id_of a)\n"
                             "capture --log a -- sh -c 'echo two >a'; cat $C/logs/$first; kept a\n"
                             "capture --log b -- sh -c 'echo three >b; rm -r $PWD'; kept b\n"
                             "ls $C/links",
           "one\none\none\ntwo\nthree\n");
    expect(ON_ANOTHER_DEVICE ROTATE, ALL_ROTATED);
}

static void renaming_the_resolved_path_loses_nothing(void **state)
{
    if (!has_roomy_other_device())
        skip();
    expect(ON_ANOTHER_DEVICE
           "capture --log a -- sh -c 'p=$(realpath a); echo one >$p; mv $p $p.old; echo two >$p'\n"
           "kept a; kept a.1; cat a.old a; find . -type l; ls -A $C/logs | wc -l",
           "one\ntwo\none\ntwo\n2\n");
}

#define KILL_MONITOR                                                                               \
    "$CAPTURE --announce $TOP/urls --log a --stdout -- sh -c 'echo $$ >pid; echo one >a; "         \
    "echo out; exec sleep 100' >out &\n"                                                           \
    "await 'test -s out'; kill -KILL $!; await '! grep -qs \"(sleep) [RS]\" /proc/$(<pid)/stat'\n" \
    "await 'deposit stdout | grep -q ^end'; first=$(id_of a); kept stdout\n"

static void sigkill_loses_nothing_and_leaves_the_log_abandoned(void **state)
{
    expect(KILL_MONITOR "rm -r $PWD; kept a", "out\none\n");

    LAG_CLEANUP(lag_deposit_deinit) struct lag_deposit deposit = announced_deposit(0);
    assert_true(deposit.end == LAG_NO_TIME);
    assert_true(lag_is_abandoned("custody", &deposit));

    shell_ok("sed -i 's/^lock .*/lock other/; s/^host .*/host other/' custody/deposits/*");
    assert_false(lag_is_abandoned("custody", &deposit));

    if (has_roomy_other_device())
        expect(ON_ANOTHER_DEVICE KILL_MONITOR
               "capture --log a -- sh -c 'echo two >a'; cat $C/logs/$first a",
               "out\none\ntwo\n");
}

static void a_living_monitor_has_not_abandoned_its_log(void **state)
{
    output_of("capture --log a -- bash -c 'echo one >a; await \"test -e go\"' &\n"
              "await 'test -s a'");

    LAG_CLEANUP(lag_deposit_deinit) struct lag_deposit deposit = announced_deposit(0);
    bool is_abandoned = lag_is_abandoned("custody", &deposit);

    output_of("touch go; await 'deposit a | grep -q ^end'");
    assert_false(is_abandoned);
    assert_false(lag_is_abandoned("custody", &deposit));
}

static void streams_pass_through_unchanged(void **state)
{
    expect("head -c 3000000 /dev/urandom >in\n"
           "capture --stdout --stderr -- sh -c 'cat; echo bad >&2' <in 2>err | cmp - in\n"
           "kept stdout | cmp - in; cat err; kept stderr",
           "bad\nbad\n");
    expect("capture --stdout --log a -- sh -c 'echo x 2>/dev/null || echo closed >a' >&-; kept a",
           "closed\n");
}

static void a_reader_that_leaves_breaks_the_pipe(void **state)
{
    expect("capture --stdout -- env --default-signal=PIPE yes | head -1 || echo $?\n"
           "deposit stdout | grep ^signal; head -1 $C/logs/*",
           "y\n141\nsignal 13\ny\n");
}

static void a_background_child_holds_nothing_up_and_loses_nothing(void **state)
{
    expect("capture --stdout -- bash -c '(await \"test -e go\"; echo late) & echo early' >out\n"
           "cat out; deposit stdout | grep -c ^end || true\n"
           "touch go; await 'deposit stdout | grep -q \"^exit 0\"'; cat out; kept stdout",
           "early\n0\nearly\nlate\nearly\nlate\n");
}

static void a_trace_is_read_as_one_and_has_no_environment(void **state)
{
    if (shell("strace -o /dev/null true").status)
        skip();

    struct result result = run("SECRET=hunter2 capture --trace -- cat missing || echo $?\n"
                               "kept strace >trace; tail -1 trace; grep -c hunter2 trace || true\n"
                               "lagstitch query 'fetch(\"trace\")[\"missing_files\"]'");
    assert_int_equal(result.status, 0);
    assert_contains(result.out, "+++ exited with 1 +++\n0\n");
    assert_contains(result.out, "\nmissing\n");

    expect("capture --trace -- sh -c 'kill -USR1 $$' || echo $?\n"
           "echo text >s; chmod +x s; capture --trace -- ./s || echo $?",
           "138\n126\n");
}

static void without_a_usable_strace_the_command_runs(void **state)
{
    struct result result = run("mkdir bin; ln -s $(type -P lagstitch lagstitch-capture) bin\n"
                               "PATH=$PWD/bin capture --trace -- /bin/echo one\n"
                               "ln -s /bin/false bin/strace\n"
                               "PATH=$PWD/bin capture --trace -- /bin/echo two; cat $TOP/urls");

    assert_string_equal(result.out, "one\ntwo\n");
    assert_contains(result.err, "strace is not on the PATH");
    assert_contains(result.err, "cannot trace here");
}

static void the_outcome_passes_through(void **state)
{
    expect("echo 'touch ran' >plain; cp plain script; chmod +x script\n"
           "for c in false ./none none ./plain ./script / 'true;true'; do\n"
           "    capture --log a -- \"$c\" || echo $?; done | xargs; test ! -e ran\n"
           "env --ignore-signal=CHLD $CAPTURE -- sh -c 'exit 7' || echo $?\n"
           "python3 -c 'import subprocess, sys; print(subprocess.call(sys.argv[1:]))' "
           "$CAPTURE -- sh -c 'kill -TERM $$'",
           "1 127 127 126 126 126 127\n7\n-15\n");
    expect("show='grep ^Sig[BI] /proc/self/status; ls /proc/self/fd'; trap '' HUP\n"
           "bash -c \"$show\" >bare; capture --log b --stdout -- bash -c \"$show\" >wrapped\n"
           "diff bare wrapped",
           "");
}

/* Real-time signals queue, so one that came twice would be counted twice. */
static const char counter[] =
    "import os, signal\n"
    "wanted = {signal.SIGINT, signal.SIGRTMIN + 2, signal.SIGRTMIN + 3}\n"
    "signal.pthread_sigmask(signal.SIG_BLOCK, wanted)\n"
    "open('monitor', 'w').write(str(os.getppid()))\n"
    "while (info := signal.sigwaitinfo(wanted)).si_signo != signal.SIGRTMIN + 3:\n"
    "    print('passed on' if info.si_pid == os.getppid() else 'direct', file=open('got', 'a'))\n";

static void a_signal_arrives_once_however_it_is_sent(void **state)
{
    write_file("counter.py", lag_text_of(counter));
    expect("setsid $CAPTURE -- python3 ../counter.py & await 'test -s monitor'\n"
           "kill -RTMIN+2 -- -$!; await 'test -s got'; kill -RTMIN+2 $!; kill -RTMIN+3 $!\n"
           "wait $!; cat got",
           "direct\npassed on\n");
    expect("rm monitor got; { await 'test -s monitor'; printf '\\3'; await 'test -s got'\n"
           "kill -RTMIN+3 $(<monitor); } | python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])' "
           "$CAPTURE -- python3 ../counter.py >/dev/null; cat got",
           "direct\n");
}

static void the_monitor_stops_and_goes_on_with_its_command(void **state)
{
    expect("set -m; $CAPTURE -- sh -c 'echo $$ >pid; exec sleep 100' & m=$!; set +m\n"
           "state() { cut -d' ' -f3 /proc/$m/stat /proc/$(<pid)/stat | xargs; }\n"
           "await 'test -s pid'; kill -TSTP $m; await 'test \"$(state)\" = \"T T\"'\n"
           "kill -CONT $m; await 'test \"$(state)\" = \"S S\"'; kill $m\n"
           "await '! test -e /proc/$(<pid)'; echo ended",
           "ended\n");
}

static void expect_undisturbed(const char *preparation, const char *reason)
{
    struct result result =
        run(until_test_ends(lag_format("rm -rf $C a; %s\ncapture --log a --stdout --trace -- "
                                       "sh -C -c 'echo one >a; echo two'; cat a $TOP/urls",
                                       preparation)));

    assert_int_equal(result.status, 0);
    assert_string_equal(result.out, "two\none\n");
    assert_contains(result.err, reason);
    assert_string_equal(strchr(result.err, '\n'), "\n");
}

static void without_custody_the_command_runs_undisturbed(void **state)
{
    expect_undisturbed("touch $C", "Not a directory");
    expect_undisturbed("mkdir $C; echo 'the quota is used up' >$C/full", "the quota is used up");
    expect_undisturbed("mkdir $C; echo 2 >$C/version", "use a later lagstitch");
    expect_undisturbed("unset HOME XDG_STATE_HOME LAGSTITCH_DIR", "give --dir");
}

/* A limit on the size of the monitor's files stands in for a full disk. */
static void a_disk_that_fills_cuts_only_the_copy(void **state)
{
    struct result result =
        run("(ulimit -S -f 4; capture --stdout -- seq 100000) | tail -1; kept stdout | wc -c\n"
            "(ulimit -S -f 4; capture --copy --log a -- bash -c 'ulimit -S -f hard; seq 9999 >a')\n"
            "tail -1 a; kept a | cmp - <(head -c 4096 a)");

    assert_int_equal(result.status, 0);
    assert_string_equal(result.out, "100000\n4096\n9999\n");
    assert_contains(result.err, "the copy in custody is cut short");
}

static void mistakes_are_explained(void **state)
{
    expect("for words in '' '--log' '--lgo a -- true' '--quiet=1 -- true'; do\n"
           "    $CAPTURE $words 2>err || echo $?; head -1 err | cut -d';' -f1; done",
           "2\nlagstitch: capture needs -- COMMAND...\n2\nlagstitch: --log needs a value\n"
           "2\nlagstitch: capture has no option --lgo\n2\nlagstitch: --quiet takes no value\n");
    assert_contains(output_of("$CAPTURE --help"), "--announce FILE");
    assert_contains(run("mkfifo f; capture --log f -- true").err, "f: is not a plain file");
}

static void expect_refusal(const char *preparation, const char *reason)
{
    struct lag_uuid id = announced_id(0);
    LAG_CLEANUP(lag_deposit_deinit) struct lag_deposit deposit;

    shell_ok("d=custody/deposits/%s; rm $d; %s", id.text, preparation);

    struct lag_error *error = lag_read_deposit("custody", &id, &deposit);
    assert_contains(error ? error->message : NULL, reason);
    lag_error_destroy(error);
}

static void only_whole_plain_deposits_are_read(void **state)
{
    output_of("capture --log a -- true; echo 'colour \\blue' >>$C/deposits/$(id_of a)\n"
              "deposit a >$TOP/good");

    LAG_CLEANUP(lag_deposit_deinit) struct lag_deposit deposit = announced_deposit(0);
    assert_int_equal(deposit.exit, 0);

    expect_refusal("ln -s $PWD/good $d", "a link or a special file");
    expect_refusal("mkfifo $d", "a link or a special file");
    expect_refusal("head -c -3 good >$d", "not a whole deposit");
    expect_refusal("sed '1s/1/2/' good >$d", "use a later lagstitch");
    expect_refusal("sed '2s/$/\\\\x00/' good >$d", ":2: the value is damaged");
    expect_refusal("cp good $d; truncate -s 1G $d", "is larger than");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(a_linked_log_outlives_its_sandbox_and_has_no_second_copy),
        IN_SCRATCH(a_deposit_describes_its_log),
        IN_SCRATCH(children_link_back_and_share_run_and_folder),
        IN_SCRATCH(announcements_are_safe_and_whole),
        IN_SCRATCH(a_second_run_leaves_the_first_log_alone),
        IN_SCRATCH(commands_at_the_same_time_share_a_file),
        IN_SCRATCH(a_file_that_is_made_anew_keeps_its_url),
        IN_SCRATCH(every_rotated_file_is_kept),
        IN_SCRATCH(a_deleted_log_and_the_next_are_both_kept),
        IN_SCRATCH(a_log_may_come_late_or_never),
        IN_SCRATCH(programs_that_mind_an_existing_file_find_none),
        IN_SCRATCH(a_copy_follows_growth_truncation_and_deletion),
        IN_SCRATCH(across_devices_a_link_stands_in_until_the_end),
        IN_SCRATCH(renaming_the_resolved_path_loses_nothing),
        IN_SCRATCH(sigkill_loses_nothing_and_leaves_the_log_abandoned),
        IN_SCRATCH(a_living_monitor_has_not_abandoned_its_log),
        IN_SCRATCH(streams_pass_through_unchanged),
        IN_SCRATCH(a_reader_that_leaves_breaks_the_pipe),
        IN_SCRATCH(a_background_child_holds_nothing_up_and_loses_nothing),
        IN_SCRATCH(a_trace_is_read_as_one_and_has_no_environment),
        IN_SCRATCH(without_a_usable_strace_the_command_runs),
        IN_SCRATCH(the_outcome_passes_through),
        IN_SCRATCH(a_signal_arrives_once_however_it_is_sent),
        IN_SCRATCH(the_monitor_stops_and_goes_on_with_its_command),
        IN_SCRATCH(without_custody_the_command_runs_undisturbed),
        IN_SCRATCH(a_disk_that_fills_cuts_only_the_copy),
        IN_SCRATCH(mistakes_are_explained),
        IN_SCRATCH(only_whole_plain_deposits_are_read),
    };

    setenv("CAPTURE", "lagstitch capture", true);
    int failures = cmocka_run_group_tests_name("lagstitch capture", tests, NULL, NULL);

    setenv("CAPTURE", "lagstitch-capture", true);
    return failures + cmocka_run_group_tests_name("lagstitch-capture", tests, NULL, NULL);
}
