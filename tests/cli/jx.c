/* The language: the reference's answers where it is right, the manual's where it is not, and our
 * own. */
#include "support/harness.h"

#include "base/text.h"

static struct result ask(const char *expression)
{
    write_file("expression", lag_text_of(expression));
    return shell("lagstitch query --json -- \"$(cat expression)\"");
}

static void expect_values(const char *const cases[][2], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct result result = ask(cases[i][0]);

        if (!lag_text_is(lag_text_trim(lag_text_of(result.out)), cases[i][1]))
            fail_msg("%s gives %s%s", cases[i][0], result.out, result.err);
    }
}

static void expect_errors(const char *const cases[][2], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct result result = ask(cases[i][0]);

        if (result.status != 1 || !strstr(result.err, cases[i][1]))
            fail_msg("%s gives %s%s", cases[i][0], result.out, result.err);
    }
}

/* The reference prints 650.0 as 650, as we do, so equal values have equal texts. */
static const char *canonical(const json_t *value)
{
    return until_test_ends(
        json_dumps(value, JSON_ENCODE_ANY | JSON_SORT_KEYS | JSON_REAL_PRECISION(15)));
}

static void check_case(const json_t *item)
{
    const char *expression = string_field(item, "expr");
    const json_t *context = json_object_get(item, "context");
    bool is_extended =
        lag_text_starts_with(lag_text_of(expression), "len(\"") ||
        lag_text_listed(lag_text_of(expression), "len({\"a\":1}) eval(1,{}) project(id,tasks)");

    write_file("context.json",
               lag_text_of(context ? until_test_ends(json_dumps(context, 0)) : "{}"));
    write_file("expression", lag_text_of(expression));

    struct result result =
        shell("lagstitch query --json --context context.json -- \"$(cat expression)\"");
    if (result.status != (json_object_get(item, "error") && !is_extended))
        fail_msg("%s gives %s%s", expression, result.out, result.err);
    if (json_object_get(item, "error"))
        return;

    json_t *value = json_loads(result.out, JSON_DECODE_ANY, NULL);
    assert_string_equal(canonical(value), canonical(json_object_get(item, "value")));
    json_decref(value);
}

static void the_reference_agrees(void **state)
{
    const json_t *cases = parse_items(read_file(PROJECT_ROOT "/tests/data/jx-cases.jsonl"));

    assert_int_equal(json_array_size(cases), 223);
    for (size_t i = 0; i < json_array_size(cases); i++)
        check_case(json_array_get(cases, i));
}

static void the_bugs_of_the_reference_are_absent(void **state)
{
    static const char *const values[][2] = {
        {"[10-3-2, 1-2+3, 100/10/5, 8/2*2, 2*7%4]", "[5,2,2,8,2]"},
        {"[\"a\"+1+2, 1+2+\"a\", 1<2==true]", "[\"a12\",\"3a\",true]"},
        {"[true or false and false, false and true or true, not 1==2]", "[true,true,true]"},
        {"[{\"a\":1}=={\"a\":1}, [{\"a\":1,\"b\":2}]==[{\"b\":2,\"a\":1}], [1]==[1.0]]",
         "[true,true,true]"},
        {"[\"é\", \"\\u00e9\", \"a\\u0000b\", \"\\ud83d\\ude80\"]",
         "[\"é\",\"é\",\"a\\u0000b\",\"🚀\"]"},
        {"[1%0.5, 7.5%2, 0.1+0.2]", "[0,1.5,0.30000000000000004]"},
        {"len([x for x in range(200000)] + [0])", "200001"},
        {"items({\"b\":1,\"a\":2,\"b\":3})", "[[\"b\",3],[\"a\",2]]"},
        {"[9223372036854775808, ceil(9007199254740993)]",
         "[9.223372036854776e+18,9007199254740993]"},
    };
    static const char *const errors[][2] = {
        {"\"abc\"[1:]", "cannot be sliced"},
        {"select()", "it is called as select(list, test)"},
        {"1 2", "column 3: an operator or the end"},
        {"3 in [3]", "column 3"},
        {"1.len()", "column 3"},
        {"like(\"a\",\"(\")", "column 10: the pattern is wrong"},
        {"range(1,2,3,4)", "it is called as"},
        {"range(3,\"a\")", "column 9: range needs an integer"},
        {"{1:2}", "not a string"},
        {"1e308*10", "column 6: the result is too large"},
        {"9223372036854775807+1", "does not fit in 64 bits"},
        {"(-9223372036854775807-1)/-1", "does not fit in 64 bits"},
        {"[1,2,3][4294967296]", "no item 4294967296"},
    };

    expect_values(values, LAG_COUNT_OF(values));
    expect_errors(errors, LAG_COUNT_OF(errors));
}

static void the_additions_for_log_work(void **state)
{
    static const char *const values[][2] = {
        {"[sum([1,2.5,null]), sum([]), sum([{\"n\":2},{\"n\":3}], n*2)]", "[3.5,0,10]"},
        {"[min([3,1,null]), max([\"b\",\"c\",\"a\"]), max([]), min([{\"n\":2},{\"n\":1}], n)]",
         "[1,\"c\",null,1]"},
        {"[percentile([4,1,3,2], 50), percentile(range(101), 99), percentile([], 50)]",
         "[2.5,99,null]"},
        {"sort([3,\"a\",1.5,null,true])", "[null,true,1.5,3,\"a\"]"},
        {"[{\"a\":1,\"b\":1},{\"a\":2,\"b\":2},{\"a\":1,\"b\":3}].sort(-a).project(b).reverse()",
         "[3,1,2]"},
        {"group([{\"k\":1},{\"k\":\"x\"},{\"k\":1}], k)",
         "{\"1\":[{\"k\":1},{\"k\":1}],\"x\":[{\"k\":\"x\"}]}"},
        {"len(group([{\"k\":n%1000} for n in range(5000)], k)[\"999\"])", "5"},
        {"distinct([2,1,2.0,[1],[1],{\"a\":1,\"b\":2},{\"b\":2,\"a\":1},\"2\"])",
         "[2,1,[1],{\"a\":1,\"b\":2},\"2\"]"},
        {"project([{\"a\":1},{},{\"a\":null}], default(a, 0))", "[1,0,0]"},
        {"[default({}[\"k\"], 1), default([][0], 2), default(capture(\"a\",\"b\")[0], 3)]",
         "[1,2,3]"},
        {"[capture(\"took 12 ms\", \"(\\\\d+) (ms|s)\"), capture(\"ab\", \"b\"), capture(\"ab\", "
         "\"c\")]",
         "[[\"12\",\"ms\"],[\"b\"],null]"},
        {"capture(\"id=7\", \"id=(?<id>\\\\d+)(?<rest>x)?\")", "{\"id\":\"7\",\"rest\":null}"},
        {"[number(\" 12 \"), number(\"1.5e3\"), number(null), round(2.567, 2), round(2.5)]",
         "[12,1500,null,2.57,3]"},
        {"[like(\"a\\nb\", \"a.b\"), like(null, \"a\"), len(\"né\"), len({\"a\":1})]",
         "[true,false,2,1]"},
        {"schema([{\"a\":null,\"b\":null},{\"a\":1},{\"a\":\"x\"}])",
         "{\"a\":\"integer\",\"b\":\"null\"}"},
        {"sum(x*x for x in range(4))", "14"},
        {"range(1000000000000)[2:4]", "[2,3]"},
    };
    static const char *const errors[][2] = {
        {"default(1/0, 2)", "division by zero"},
        {"sum([\"1\"])", "number() reads one"},
        {"max([1,\"a\"])", "max cannot take a string"},
        {"percentile([1], 101)", "between 0 and 100"},
        {"select([{\"level\":1}], levle==1)",
         "column 23: there is no name 'levle'; there are level"},
        {"lenn([])", "did you mean len?"},
        {"like(\"aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaab!\", \"^(a|aa)+$\")", "backtracks"},
        {"fetch(\"ftp://example.org/log\")", "this is no URL of a log server"},
    };

    expect_values(values, LAG_COUNT_OF(values));
    expect_errors(errors, LAG_COUNT_OF(errors));
}

static void the_older_order_holds_where_it_is_clear(void **state)
{
    static const char *const values[][2] = {
        {"select(n > 1, [{\"n\":1},{\"n\":2}])", "[{\"n\":2}]"},
        {"project({\"twice\": n*2}, select(n > 1, [{\"n\":1},{\"n\":2}]))", "[{\"twice\":4}]"},
        {"project([a,b], [{\"a\":1,\"b\":2}])", "[[1,2]]"},
        {"select(like(\".*SIG.*\", m), [{\"m\":\"a SIGSEGV\"},{\"m\":\"fine\"}])",
         "[{\"m\":\"a SIGSEGV\"}]"},
        {"[like(\"a.*c\", \"c\"), like(\"abc\", p) for p in [\"^a\"]]", "[true,true]"},
        {"project([{\"l\":[1]}], l)", "[[1]]"},
    };
    static const char *const errors[][2] = {
        {"select(tasks, n > 1)", "column 8: there is no name"},
        {"project(tasks, [a, b])", "column 9: there is no name 'tasks'"},
        {"select(5, true)", "where a list is needed"},
    };

    expect_values(values, LAG_COUNT_OF(values));
    expect_errors(errors, LAG_COUNT_OF(errors));
}

static void an_error_points_at_its_column(void **state)
{
    assert_string_equal(ask("\"é\" + nope").err, "lagstitch: column 7: there is no name 'nope'\n"
                                                 "  \"é\" + nope\n"
                                                 "        ^\n");
    assert_contains(ask("[1,\n  2 3]").err, "query:2:5: ");
}

static void time_memory_and_depth_are_bounded(void **state)
{
    assert_contains(shell("lagstitch query --timeout 50ms 'len(range(1000000000000))'").err,
                    "raise --timeout");
    assert_contains(shell("lagstitch query --max-memory 8MiB 'sort(range(1000000000000))'").err,
                    "raise --max-memory");
    assert_string_equal(
        shell_ok(
            "lagstitch query --max-memory 1MiB 'len([{\"k\": \"x\" + n} for n in range(200000)])'"),
        "200000\n");
    assert_contains(shell("{ echo 'x = \"ab\"'; yes 'x = x + x' | head -60; true; } | lagstitch "
                          "query --max-memory 8MiB")
                        .err,
                    "raise --max-memory");
    assert_contains(shell("python3 -c \"print('[' * 100000)\" | lagstitch query").err,
                    "nested more than 256 deep");
    assert_contains(shell("python3 -c \"print('1+' * 100000 + '1')\" | lagstitch query").err,
                    "nested more than 256 deep");
    assert_contains(
        shell(
            "python3 -c \"print('x = 1\\n' + 'x = [x]\\n' * 5000 + 'x')\" | lagstitch query --json")
            .err,
        "nested more than 512 deep");
    assert_string_equal(
        shell_ok("python3 -c \"print('(' * 250 + '1' + ')' * 250)\" | lagstitch query"), "1\n");
}

static void a_plus_in_front_changes_nothing(void **state)
{
    assert_string_equal(ask("[+1, 2 - +0.5, +\"a\"]").out, "[1,1.5,\"a\"]\n");
    assert_contains(ask("+[1]").err, "an array cannot have a sign");
}

static void a_pattern_keeps_its_backslashes(void **state)
{
    static const char *const values[][2] = {
        {"capture(\"did 12 ms\", \"(\\d+) ms\")", "[\"12\"]"},
        {"[like(\"axb\", \"a\\.b\"), like(\"a.b\", \"a\\\\.b\"), like(\"a b\", \"\\bb\")]",
         "[false,true,true]"},
        {"like(\"\\\"é/\\n\", \"^\\\"\\u00e9\\/\\n\")", "true"},
        {"[like(\"^\\d\", t) for t in [\"1\", \"d\"]]", "[true,false]"},
        {"\"\\d\"", "\"d\""},
    };

    expect_values(values, LAG_COUNT_OF(values));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(the_reference_agrees),
        IN_SCRATCH(the_bugs_of_the_reference_are_absent),
        IN_SCRATCH(the_additions_for_log_work),
        IN_SCRATCH(the_older_order_holds_where_it_is_clear),
        IN_SCRATCH(an_error_points_at_its_column),
        IN_SCRATCH(time_memory_and_depth_are_bounded),
        IN_SCRATCH(a_plus_in_front_changes_nothing),
        IN_SCRATCH(a_pattern_keeps_its_backslashes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
