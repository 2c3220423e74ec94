/* A catalog and three servers, with tasks whose sandboxes vanish. */
#include <signal.h>

#include "support/queries.h"
#include "support/servers.h"

/* Returns the catalog's URL. */
static const char *start_cluster(void)
{
    const char *hub = start_server("hub", "--catalog");

    start_server("n1", "--join $hub");
    start_server("n2", "--join $hub");
    start_server("n3", "--join $hub");
    return hub;
}

/* A submitter at the catalog starts a worker on each server, and each worker runs three tasks on
 * the next one. */
static void run_batch(void)
{
    write_file("task", lag_text_of("echo \"$(date +%FT%T) INFO rendering frame $1\" > task.log\n"
                                   "[ $1 != 22 ] || { echo \"$(date +%FT%T) ERROR cannot open "
                                   "palette.inc\" >> task.log; exit 3; }\n"));
    write_file("worker", lag_text_of("for turn in 1 2 3; do\n"
                                     "    mkdir sandbox; echo \"starting $1$turn\" >> worker.log\n"
                                     "    (cd sandbox; lagstitch-capture --quiet --dir $TOP/n$(($1 "
                                     "% 3 + 1)) --log task.log -- sh $TOP/task $1$turn)\n"
                                     "    rm -r sandbox\n"
                                     "done\n"));
    write_file("submit",
               lag_text_of("for node in 1 2 3; do\n"
                           "    mkdir scratch; echo \"sending work to $node\" >> submit.log\n"
                           "    (cd scratch; lagstitch-capture --quiet --dir $TOP/n$node --log "
                           "worker.log -- sh $TOP/worker $node)\n"
                           "    rm -r scratch\n"
                           "done\n"));
    shell_ok("TOP=$PWD lagstitch capture --dir hub --run film --announce announced --log "
             "submit.log -- sh submit; rm submit.log");
}

static const char *from_submitter(const char *expression)
{
    return value_of("--json --context announced", expression);
}

static void await_walk(int count)
{
    eventually("[ $(lagstitch query --context announced 'len(walk(url))') = %d ]", count);
}

static void links_are_walked_across_servers(void **state)
{
    const char *hub = start_cluster();

    run_batch();
    assert_string_equal(shell_ok("find . -name '*.log'"), "");

    /* The client is told of the catalog alone. */
    shell_ok("rm -r $XDG_STATE_HOME/lagstitch/running");
    setenv("LAGSTITCH_SERVERS", hub, true);
    await_walk(13);

    assert_string_equal(
        from_submitter(
            "[[g[0][`server`], len(g)] for g in walk(url).group(server).values()].sort()"),
        "[[`hub`,1],[`n1`,4],[`n2`,4],[`n3`,4]]\n");
    assert_string_equal(from_submitter("walk(url).project(run).distinct()"), "[`film`]\n");
    assert_string_equal(
        from_submitter(
            "walk(url).select(errors > 0).project([server, exit, messages[1][`message`]])"),
        "[[`n3`,3,`cannot open palette.inc`]]\n");
    assert_string_equal(
        from_submitter(
            "[fetch(l[`url`])[`server`] for t in walk(url).select(exit == 3) for l in t[`links`]]"),
        "[`n2`]\n");
    assert_contains(shell_ok("lagstitch remote grep palette"), "film/n3/sh-");
    assert_contains(shell_ok("lagstitch diagnose $hub"), "13 files, 22 records");
}

static void logs_from_before_any_server_are_linked_too(void **state)
{
    run_batch();
    assert_contains(read_file("announced"), "urn:uuid:");

    start_cluster();
    await_walk(13);
}

static void links_outlast_the_catalog_and_follow_a_server_that_moves(void **state)
{
    start_cluster();
    run_batch();
    await_walk(13);

    stop_server("n2", SIGKILL);
    shell_ok("rm n2/address");
    start_server("n2", "--join $hub");
    await_walk(13);

    const char *worker =
        "lagstitch query 'len(fetch(\"'$n1'\").select(like(name, \"worker\"))[0][\"links\"])'";
    eventually("[ $(%s) = 4 ]", worker);
    stop_server("hub", SIGKILL);
    assert_string_equal(shell_ok("%s", worker), "4\n");

    start_server("hub", "--catalog");
    await_walk(13);
}

static void a_deletion_is_passed_on(void **state)
{
    start_cluster();
    run_batch();
    await_walk(13);
    shell_ok("lagstitch remote rm --force $n3 task.log");

    eventually("[ \"$(lagstitch query --context announced 'len(walk(url))' 2>&1)\" = 10 ]");
}

static void a_silent_member_expires_and_may_return(void **state)
{
    const char *members =
        "call $hub/server | jq -c '[.members[] | select(.is_expired | not).name]'";

    start_cluster();
    run_batch();
    assert_string_equal(shell_ok("%s", members), "[\"n1\",\"n2\",\"n3\"]\n");

    stop_server("n2", SIGKILL);
    eventually("[ $(%s) = '[\"n1\",\"n3\"]' ]", members);

    struct result result = shell("lagstitch remote ls $hub");
    assert_int_equal(result.status, 0);
    assert_contains(result.out, "9 logs");
    assert_contains(result.err, "left out 1 server whose heartbeats stopped (n2)");

    start_server("n2", "--join $hub");
    assert_contains(shell_ok("lagstitch remote ls $hub"), "13 logs");
}

static void a_member_says_why_it_cannot_join(void **state)
{
    start_server("plain", "");
    start_server("hub", "--catalog");
    start_server("n1", "--join $plain");
    start_server("n2", "--join $hub --token-file other.token");

    assert_contains(read_file("n1.err"), "this server is no catalog; start it with --catalog");
    assert_contains(read_file("n2.err"), "refused the token in other.token");
}

static void the_description_lists_what_is_served(void **state)
{
    start_server("n1", "");

    assert_string_equal(shell_ok("curl -sS $n1/health"), "{\"status\":\"ok\"}\n");
    assert_string_equal(
        shell_ok("curl -sS $n1/openapi.json | jq -c '[.openapi, (.paths[\"/logs/{id}\"] | keys)]'"),
        "[\"3.0.3\",[\"delete\",\"get\"]]\n");
    assert_string_equal(
        shell_ok("curl -sS $n1/openapi.json | jq -r '.paths | to_entries[] | .key as $path | "
                 ".value | keys[] | [ascii_upcase, $path] | @tsv' |\n"
                 "while read -r method path; do\n"
                 "    id=$(echo line | call --data-binary @- $n1/logs | jq -r .uuid)\n"
                 "    call -X $method $n1${path/\\{id\\}/$id} | grep -a -e 'no such route' -e 'not "
                 "take that method' || :\n"
                 "done"),
        "");
    assert_string_equal(shell_ok("call $n1/metrics | grep -cvE '^(# (HELP|TYPE) lagstitch_[a-z_]+ "
                                 ".+|lagstitch_[a-z_]+ [0-9]+)$' || :"),
                        "0\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_SERVERS(links_are_walked_across_servers),
        WITH_SERVERS(logs_from_before_any_server_are_linked_too),
        WITH_SERVERS(links_outlast_the_catalog_and_follow_a_server_that_moves),
        WITH_SERVERS(a_deletion_is_passed_on),
        WITH_SERVERS(a_silent_member_expires_and_may_return),
        WITH_SERVERS(a_member_says_why_it_cannot_join),
        WITH_SERVERS(the_description_lists_what_is_served),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
