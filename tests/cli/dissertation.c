/* The queries of the TLQ dissertation, by chapter 7's examples and chapter 9's two studies. */
#include "support/queries.h"

#define DOCUMENTS "[fetch(`1.json`), fetch(`2.json`), fetch(`3.json`)]"
#define WORKERS_OF(log) \
    "[fetch(u) for u in fetch(`wq-run/" log "`)[`links`].select(type == `worker`).project(url)]"
#define FAILED_TRACES "fetch(`wq-run`).select(like(type, `trace$`) and failures > 0)"

static void expect(const char *expression, const char *value)
{
    const char *printed = value_of("--json", expression);

    if (!lag_text_equal(lag_text_trim(lag_text_of(printed)), lag_text_trim(lag_text_of(value))))
        fail_msg("%s gives %s, and not %s", expression, printed, value);
}

static void unpack_run(void)
{
    shell_ok("tar xzf $ROOT/examples/wq-run.tar.gz");
}

static void write_documents(void)
{
    write_file("1.json",
               lag_text_of("{\"type\": \"ltrace\", \"failures\": 2, \"top_error\": \"SIGSEGV\"}"));
    write_file("2.json", lag_text_of("{\"type\": \"worker\", \"failures\": 0}"));
    write_file("3.json", lag_text_of("{\"type\": \"ltrace\", \"failures\": 74}"));
}

static void the_basics_7a_to_7d(void **state)
{
    expect("[1 + 1 == 3, range(10), len([1, 2, 3]), [x * x for x in range(5)]]",
           "[false,[0,1,2,3,4,5,6,7,8,9],3,[0,1,4,9,16]]");
    expect("[{`word`: w, `length`: len(w)} for w in [`log`, `query`]]",
           "[{`word`:`log`,`length`:3},{`word`:`query`,`length`:5}]");
    expect("{`type`: `worker`, `logs`: [template(`task{n}.log`) for n in range(5, 8)]}",
           "{`type`:`worker`,`logs`:[`task5.log`,`task6.log`,`task7.log`]}");
    expect("eval(y == 16, {`x`: 8, `y`: x * 2})", "true");
}

static void documents_7e_to_7k(void **state)
{
    write_documents();

    expect(DOCUMENTS "[1:]", "[{`type`:`worker`,`failures`:0},{`type`:`ltrace`,`failures`:74}]");
    expect("select(" DOCUMENTS ", failures > 0).project(failures)", "[2,74]");
    expect("select(" DOCUMENTS ", type == `ltrace` and failures == 0)", "[]");
    expect("project(" DOCUMENTS ", failures)", "[2,0,74]");
    expect("project(" DOCUMENTS ", {`twice`: failures * 2})",
           "[{`twice`:4},{`twice`:0},{`twice`:148}]");
    expect("schema([fetch(`1.json`)])",
           "{`type`:`string`,`failures`:`integer`,`top_error`:`string`}");
    expect("[like(`potato`, `tomato`), like(fetch(`1.json`)[`top_error`], `SIG`)]", "[false,true]");
}

static void documents_in_the_order_of_the_text(void **state)
{
    write_documents();

    expect("project(failures, select(failures > 0, " DOCUMENTS "))", "[2,74]");
    expect("schema(fetch(`2.json`))", "{`type`:`string`,`failures`:`integer`}");
    expect("like(`.*SIG.*`, project(top_error, [fetch(`1.json`)])[0])", "true");
    assert_contains(
        shell("lagstitch query 'like(\"*SIG*\", fetch(\"1.json\")[\"top_error\"])'").err,
        "write .* for *");
}

/* Of the 60 failed attempts, 36 that lack a file and the 6 that crash were traced. */
static void failed_tasks_and_their_files_7_1_to_7_3(void **state)
{
    unpack_run();

    expect("len([t for t in " FAILED_TRACES " if len(t[`files`]) > 0])", "42");
    expect("[{`task`: t[`task`], `worker`: t[`worker`], `file`: f} for t in " FAILED_TRACES
           " if t[`task`] == 56 for f in t[`files`] if like(f, `^/srv/`)]",
           "[{`task`:56,`worker`:`127.0.0.1:37370`,`file`:`/srv/wq-runs/tools/current/render`}]");
    expect(FAILED_TRACES ".select(signal != null).project(task).sort()", "[39,88,97,107,117,127]");
}

static void workers_p1_to_p3(void **state)
{
    unpack_run();

    expect(WORKERS_OF("manager.debug") ".project(ip + `:` + port)",
           "[`127.0.0.1:37370`,`127.0.0.1:37372`,`127.0.0.1:37388`]");
    expect(WORKERS_OF("manager.debug") "[2][`failures`]",
           shell_ok("grep -cE 'exited normally with exit code [1-9]' wq-run/worker3.debug"));
    expect("sum(" WORKERS_OF("manager.debug") ", failures)", "60");
    expect("project([fetch(`wq-run/worker3.debug`)], uptime)", "[31.93]");
    expect("len(select(fetch(`wq-run/worker1.debug`)[`messages`], like(message, `exit code "
           "139|exit code 2$`)))",
           shell_ok("grep -cE 'exit code 139|exit code 2$' wq-run/worker1.debug"));
}

static void traces_l1_and_l2(void **state)
{
    unpack_run();

    expect("len(select(fetch(`wq-run/traces/render-41.21407.ltrace`)[`messages`], like(message, "
           "`SIGSEGV`)))",
           shell_ok("grep -c SIGSEGV wq-run/traces/render-41.21407.ltrace"));
    expect("[fetch(`wq-run/traces/render-78.20927.ltrace`)[`environment`][`PATH`] == "
           "fetch(`wq-run/traces/` + other)[`environment`][`PATH`] "
           "for other in [`render-24.21514.strace`, `render-74.20942.ltrace`]]",
           "[true,false]");
}

static void two_hops_l3_to_l5(void **state)
{
    unpack_run();

    const char *legacy = shell_ok("grep -l tools/legacy wq-run/traces/*.ltrace | wc -l");
    expect("len([fetch(t)[`files`] for w in " WORKERS_OF(
               "flow.makeflowlog") " if like(w[`url`], `worker3`) "
                                   "for t in w[`links`].select(type == `ltrace`).project(url)])",
           legacy);

    /* Those of worker3 that do not fail take 3 s. */
    expect("[fetch(t) for w in " WORKERS_OF(
               "flow.makeflowlog") " for t in w[`links`].select(type == `ltrace`).project(url)]"
                                   ".select(runtime >= 2).project(worker).distinct()",
           "[`127.0.0.1:37388`]");
    expect("len(walk(`wq-run/flow.makeflowlog`).select(type == `ltrace`))", "38");

    const char *quick =
        value_of("--json", "walk(`wq-run/flow.makeflowlog`).select(type == `ltrace` and runtime < "
                           "2).project({`command`: command, `url`: url}).sort(url)");
    assert_contains(quick,
                    "scenes/s41.txt frame41.out`,`url`:`wq-run/traces/render-41.21407.ltrace`}");
    expect("[fetch(t) for again in range(20) for w in " WORKERS_OF(
               "flow.makeflowlog") " for t in w[`links`].select(type == `ltrace`).project(url)]"
                                   ".select(runtime < 2).project({`command`: command, `url`: "
                                   "url}).distinct().sort(url)",
           quick);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(the_basics_7a_to_7d),
        IN_SCRATCH(documents_7e_to_7k),
        IN_SCRATCH(documents_in_the_order_of_the_text),
        IN_SCRATCH(failed_tasks_and_their_files_7_1_to_7_3),
        IN_SCRATCH(workers_p1_to_p3),
        IN_SCRATCH(traces_l1_and_l2),
        IN_SCRATCH(two_hops_l3_to_l5),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
