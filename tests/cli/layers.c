/* The check that holds includes to the table of layers. */
#include "support/harness.h"

static struct result check_tree_with(const char *path, const char *content)
{
    if (shell("command -v python3").status)
        skip();

    write_file("docs/architecture.md", lag_text_of("| Folder | Job | May include |\n"
                                                   "|---|---|---|\n"
                                                   "| `base/` | tools | |\n"
                                                   "| `model/` | data | |\n"
                                                   "| `report/` | output | model |\n"
                                                   "| `cli/` | commands | all above |\n"));
    write_file(path, lag_text_of(content));
    return shell("python3 \"$ROOT\"/scripts/check_layers.py .");
}

static void allowed_includes_pass(void **state)
{
    const char *includes = "#include <stdio.h>\n"
                           "#include \"base/text.h\"\n"
                           "#include \"model/run.h\"\n"
                           "#include \"report/table.h\"\n";

    assert_int_equal(check_tree_with("src/report/table.c", includes).status, 0);
    assert_int_equal(check_tree_with("src/cli/main.c", includes).status, 0);
}

static void a_forbidden_include_fails_with_its_place(void **state)
{
    struct result result = check_tree_with("src/model/run.c", "#include \"base/text.h\"\n"
                                                              "#include \"report/table.h\"\n");

    assert_int_equal(result.status, 1);
    assert_contains(result.err, "src/model/run.c:2");
    assert_contains(result.err, "report/table.h");
}

static void a_folder_missing_from_the_table_fails(void **state)
{
    struct result result = check_tree_with("src/extras/tool.c", "int tool;\n");

    assert_int_equal(result.status, 1);
    assert_contains(result.err, "extras/");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(allowed_includes_pass),
        IN_SCRATCH(a_forbidden_include_fails_with_its_place),
        IN_SCRATCH(a_folder_missing_from_the_table_fails),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
