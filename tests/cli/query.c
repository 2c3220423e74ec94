/* What queries read, and how their answers are printed. */
#include "support/queries.h"

static void write_log(void)
{
    write_file("logs/app.log",
               lag_text_of("2026-03-02 10:00:00.125 INFO [main] shop.Cart - Opened in 12 ms\n"
                           "2026-03-02 10:00:01.000 ERROR [main] shop.Cart - Timed out\n"
                           "\tat shop.Cart.pay(Cart.java:7)\n"
                           "2026-03-02 10:00:02.000 INFO [pool-1] shop.Cart - Opened in 30 ms\n"));
}

static void a_log_is_a_metalog(void **state)
{
    write_log();

    assert_string_equal(value_of("--json", "fetch(`logs/app.log`)[`messages`][0]"),
                        "{`linenum`:1,`time`:`2026-03-02T10:00:00.125Z`,`timestamp`:1772445600.125,"
                        "`level`:`INFO`,`host`:null,"
                        "`thread`:`main`,`context`:null,`logger`:`shop.Cart`,`message`:`Opened in "
                        "12 ms`,`fields`:{}}\n");
    assert_string_equal(
        value_of("--json", "project(fetch(`logs`), [type, url, links, len(messages)])"),
        "[[`log`,`logs/app.log`,[],3]]\n");
    assert_string_equal(value_of("--json", "fetch(`logs/app.log`)[`messages`][-1][`linenum`]"),
                        "4\n");
    assert_string_equal(
        value_of(
            "--json --where level=INFO",
            "sum(fetch(`logs/app.log`)[`messages`], number(capture(message, `(\\\\d+) ms`)[0]))"),
        "42\n");
    assert_string_equal(value_of("--json", "listdir(`logs`)"), "[`app.log`]\n");
}

static void any_packing_gives_the_same_messages(void **state)
{
    write_log();
    shell_ok("gzip -k logs/app.log && tar cJf logs.tar.xz logs && iconv -t UTF-16 logs/app.log > "
             "wide.log");

    const char *plain = value_of("--json", "fetch(`logs/app.log`)[`messages`]");
    assert_string_equal(value_of("--json", "fetch(`logs/app.log.gz`)[`messages`]"), plain);
    assert_string_equal(value_of("--json", "fetch(`wide.log`)[`messages`]"), plain);
    assert_string_equal(value_of("--json", "fetch(`logs.tar.xz/logs/app.log`)[`messages`]"), plain);
    assert_string_equal(value_of("--json < logs/app.log", "fetch(`-`)[`messages`]"), plain);
    assert_string_equal(
        value_of("--json", "len(fetch(`logs.tar.xz`)) + len(fetch(`logs.tar.xz/logs`))"), "4\n");
    assert_contains(shell("lagstitch query 'fetch(\"logs.tar.xz/log\")'").err,
                    "has no such member");
}

static void structured_records_have_fields(void **state)
{
    write_file(
        "a.jsonl",
        lag_text_of(
            "{\"time\":\"2026-03-02T10:00:00Z\",\"msg\":\"paid\",\"ms\":12.5,\"zip\":\"01234\"}\n"
            "{\"time\":\"2026-03-02T10:00:01Z\",\"msg\":\"left\"}\n"));

    assert_string_equal(value_of("--json", "project(fetch(`a.jsonl`)[`messages`], fields)"),
                        "[{`ms`:12.5,`zip`:`01234`},{}]\n");
}

static void a_long_document_is_streamed(void **state)
{
    shell_ok("python3 -c 'import json; print(json.dumps({\"few\": [1], \"deep\": {\"messages\": "
             "[{\"n\": n, \"text\": \"],\\\\\\\"[\" * 9} for n in range(90000)]}, \"last\": [2]}, "
             "indent=1))' > big.json");
    shell_ok("gzip -k big.json");

    const char *query = "[[sum(d[`deep`][`messages`], n), d[`few`], d[`last`]] for d in "
                        "[fetch(`big.json`), fetch(`big.json.gz`)]]";
    assert_string_equal(value_of("--json --max-memory 2MiB", query),
                        "[[4049955000,[1],[2]],[4049955000,[1],[2]]]\n");
    shell_ok("lagstitch query --json 'fetch(\"big.json\")' | python3 -c 'import json, sys; assert "
             "json.load(sys.stdin) == json.load(open(\"big.json\"))'");

    shell_ok("head -c 500000 big.json > cut.json && sed '300000s/:/;/' big.json | sed "
             "'300001s/:/;/;300002s/:/;/' > bad.json");
    assert_contains(shell("lagstitch query 'fetch(\"cut.json\")'").err,
                    "cut.json: its JSON is damaged or cut short");
    assert_contains(shell("lagstitch query 'len(fetch(\"bad.json\")[\"deep\"][\"messages\"])'").err,
                    "bad.json: its JSON is damaged after byte");
}

static void a_walk_visits_each_log_once(void **state)
{
    write_file("a.json", lag_text_of("{\"type\":\"m\",\"links\":[{\"type\":\"m\",\"url\":\"a."
                                     "json\"},{\"type\":\"w\",\"url\":\"b.json\"}]}"));
    write_file("b.json", lag_text_of("{\"type\":\"w\",\"links\":[{\"type\":\"m\",\"url\":\"a."
                                     "json\"},{\"type\":\"t\",\"url\":\"c.json\"}]}"));
    write_file("c.json", lag_text_of("{\"type\":\"t\",\"links\":[]}"));

    assert_string_equal(value_of("--json", "project(walk(`a.json`), type)"), "[`m`,`w`,`t`]\n");
    assert_string_equal(value_of("--json", "project(walk(`a.json`, type == `w`), type)"),
                        "[`m`,`w`]\n");
    assert_string_equal(value_of("--json", "project(fetch(`.`).select(type != `log`), type)"),
                        "[`m`,`w`,`t`]\n");
}

/* A pipe can be read only once, so a second fetch would never return. */
static void a_path_is_fetched_once(void **state)
{
    assert_string_equal(
        shell_ok("mkfifo once && { echo '{\"n\": 2}' > once & } && timeout 20 lagstitch query "
                 "'sum(fetch(\"once\")[\"n\"] for i in range(50))'"),
        "100\n");
}

static void objects_requests_and_findings_are_lists(void **state)
{
    shell_ok("ln -s $ROOT/examples/* .");

    assert_string_equal(
        value_of("--json",
                 "objects(`spark-skew`).select(type == `task`).sort(-duration_s)[0][`name`]"),
        "`TID 170`\n");
    assert_string_equal(value_of("--json", "findings(`spark-skew`)[0][`title`]"),
                        "`One task held up stage 4`\n");
    assert_string_equal(value_of("--json --jar /usr/share/java/zookeeper.jar",
                                 "len(requests(`zookeeper`).select(like(type, `getData`))) > 900"),
                        "true\n");
}

static void people_get_tables_and_outlines(void **state)
{
    write_log();

    assert_string_equal(value_of("--top 2", "project(fetch(`logs/app.log`)[`messages`], {`n`: "
                                            "linenum, `host`: host, `message`: message})"),
                        "n  message\n1  Opened in 12 ms\n2  Timed out ...\n1 more item; --top or "
                        "--json prints more\n");
    assert_string_equal(value_of("", "{`a`: [1, 2], `long`: `\\u001b[2J`}"),
                        "a     [1, 2]\nlong  \\x1b[2J\n");
    assert_string_equal(value_of("", "[`x`, 2]"), "x\n2\n");
}

static void names_come_from_contexts_definitions_and_scripts(void **state)
{
    write_file("context.jx", lag_text_of("\xef\xbb\xbf{\"n\": 2 * 3, # six\r\n}\r\n"));
    write_file("script", lag_text_of("# twice\nm = n + k\n[m,\n m * 2]\n\nm\n"));

    assert_string_equal(shell_ok("lagstitch query --json --context context.jx -d k=n+1 < script"),
                        "[13,26]\n13\n");
    assert_contains(shell("echo '[1]' > list && lagstitch query --context list 1").err,
                    "list: it holds an array");
    assert_contains(shell("printf '{\\n1 2}' > bad && lagstitch query --context bad 1").err,
                    "bad:2:3: ");
    assert_int_equal(shell("lagstitch query 1 + 1").status, 2);
}

static void the_prompt_completes_remembers_and_survives(void **state)
{
    write_log();

    const char *screen =
        shell_ok("XDG_STATE_HOME=$PWD/state python3 $ROOT/tests/support/terminal.py "
                 "'x = 41' 'nope' 'len(fet\\t\"logs/a\\t)[\"messages\"]) + x'");
    assert_contains(screen, "there is no name 'nope'");
    assert_contains(screen, "\n44\r\n");
    assert_contains(read_file("state/lagstitch/history"), "nope");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(a_log_is_a_metalog),
        IN_SCRATCH(any_packing_gives_the_same_messages),
        IN_SCRATCH(structured_records_have_fields),
        IN_SCRATCH(a_long_document_is_streamed),
        IN_SCRATCH(a_walk_visits_each_log_once),
        IN_SCRATCH(a_path_is_fetched_once),
        IN_SCRATCH(objects_requests_and_findings_are_lists),
        IN_SCRATCH(people_get_tables_and_outlines),
        IN_SCRATCH(names_come_from_contexts_definitions_and_scripts),
        IN_SCRATCH(the_prompt_completes_remembers_and_survives),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
