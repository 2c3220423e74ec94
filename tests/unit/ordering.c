/* Putting input in order: the external sorter, and the files of a rotated log. */
#include "input/sorter.h"
#include "support/harness.h"
#include "support/simulated_study.h"

enum {
    ITEMS = 600,
    COPRIME_STEP = 371,
    TINY_BUDGET = 1000,
    AMPLE_BUDGET = 1 << 24,
    USUAL_FILLING = 50,
    LARGE_ITEM = 123,
};

struct drain {
    unsigned seen;
    unsigned most;
};

/* Items sort as their numbers do. One is larger than the budget, and than a window's block. */
static char *make_item(unsigned number)
{
    int filling = number == LARGE_ITEM ? 2 * LAG_WINDOW_BLOCK : (int)(number % USUAL_FILLING);

    return lag_format("%06u%*s", number, filling, "");
}

static int order_texts(struct lag_text a, struct lag_text b, void *context)
{
    return lag_text_compare(a, b);
}

static bool expect_next(void *context, struct lag_text item)
{
    struct drain *drain = context;
    LAG_AUTO_FREE char *expected = make_item(drain->seen++);

    assert_true(lag_text_is(item, expected));
    return drain->seen < drain->most;
}

static struct lag_error *sort_items(size_t budget, unsigned count, struct drain *drain)
{
    struct lag_sorter *sorter = lag_sorter_create(budget, order_texts, NULL);

    for (unsigned i = 0; i < count; i++) {
        LAG_AUTO_FREE char *item = make_item(i * COPRIME_STEP % count);

        lag_sorter_add(sorter, lag_text_of(item));
    }

    struct lag_error *error = lag_sorter_drain(sorter, expect_next, drain);
    lag_sorter_destroy(sorter);
    return error;
}

static void any_budget_gives_every_item_in_order(void **state)
{
    static const size_t budgets[] = {1, TINY_BUDGET, AMPLE_BUDGET};
    static const unsigned counts[] = {0, 1, ITEMS};

    for (size_t i = 0; i < LAG_COUNT_OF(budgets); i++) {
        for (size_t j = 0; j < LAG_COUNT_OF(counts); j++) {
            struct drain drain = {.most = UINT32_MAX};

            assert_null(sort_items(budgets[i], counts[j], &drain));
            assert_int_equal(drain.seen, counts[j]);
        }
    }
}

static void visitor_can_stop_the_drain(void **state)
{
    struct drain spilled = {.most = 5};
    struct drain in_memory = {.most = 5};

    assert_null(sort_items(TINY_BUDGET, ITEMS, &spilled));
    assert_null(sort_items(AMPLE_BUDGET, ITEMS, &in_memory));
    assert_int_equal(spilled.seen, 5);
    assert_int_equal(in_memory.seen, 5);
}

static void failure_to_spill_is_reported(void **state)
{
    const char *usual = until_test_ends(lag_duplicate(getenv("TMPDIR") ?: "/tmp"));
    struct drain drain = {.most = UINT32_MAX};

    assert_int_equal(setenv("TMPDIR", "absent", true), 0);
    struct lag_error *error = sort_items(TINY_BUDGET, ITEMS, &drain);
    assert_int_equal(setenv("TMPDIR", usual, true), 0);

    assert_contains(error ? error->message : NULL, "absent");
    lag_error_destroy(error);
}

static void stems_leave_out_rotation_and_compression(void **state)
{
    static const char *const stems[][2] = {
        {"a/app.log", "a/app.log"},
        {"a/app.log.2.gz", "a/app.log"},
        {"app.log.2024-03-25", "app.log"},
        {"app.log-20240325.zst", "app.log"},
        {"worker2", "worker2"},
        {"worker2.1", "worker2"},
        {"kiln-2.log", "kiln-2.log"},
        {"run.1/7", "run.1/7"},
    };

    for (size_t i = 0; i < LAG_COUNT_OF(stems); i++) {
        struct lag_text stem = lag_rotation_stem(lag_text_of(stems[i][0]));

        assert_string_equal(until_test_ends(lag_format("%.*s", LAG_TEXT_ARGS(stem))), stems[i][1]);
    }
}

static void write_log(const char *path, int first_second, int last_second)
{
    LAG_AUTO_FREE char *text = lag_format("2024-03-25 10:00:%02d INFO Opened %s\n"
                                          "2024-03-25 10:00:%02d INFO Closed it\n",
                                          first_second, path, last_second);

    write_file(path, lag_text_of(text));
}

/* The files in their order, with "+" before one that continues a log. */
static const char *order_of_logs(void)
{
    LAG_CLEANUP(close_study) struct open_study opened;
    const lag_sources *sources = &opened.study.summary.sources;
    const char *folder = "logs";
    lag_buffer order = {0};

    open_study(&opened, &folder, 1, (struct division){0});
    for (uint32_t i = 0; i < sources->count; i++)
        lag_append_format(&order, "%s%s%s", i ? " " : "", sources->items[i].log == i ? "" : "+",
                          sources->items[i].file + strlen("logs/"));
    return until_test_ends(lag_buffer_take(&order));
}

static void rotated_files_go_by_time_and_not_by_name(void **state)
{
    write_log("logs/app.log", 30, 39);
    write_log("logs/app.log.1", 0, 9);
    write_log("logs/app.log.2", 20, 29);
    write_log("logs/app.log.10", 10, 19);
    write_log("logs/gate.log", 5, 6);
    assert_string_equal(order_of_logs(), "app.log.1 +app.log.10 +app.log.2 +app.log gate.log");
}

static void within_one_instant_the_higher_number_is_older(void **state)
{
    write_log("logs/app.log", 0, 0);
    write_log("logs/app.log.2", 0, 0);
    write_log("logs/app.log.10", 0, 0);
    assert_string_equal(order_of_logs(), "app.log.10 +app.log.2 +app.log");
}

static void numbered_files_that_overlap_are_separate_logs(void **state)
{
    write_log("logs/worker.1", 0, 50);
    write_log("logs/worker.2", 1, 50);
    assert_string_equal(order_of_logs(), "worker.1 worker.2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(any_budget_gives_every_item_in_order),
        IN_SCRATCH(visitor_can_stop_the_drain),
        IN_SCRATCH(failure_to_spill_is_reported),
        IN_SCRATCH(stems_leave_out_rotation_and_compression),
        IN_SCRATCH(rotated_files_go_by_time_and_not_by_name),
        IN_SCRATCH(within_one_instant_the_higher_number_is_older),
        IN_SCRATCH(numbered_files_that_overlap_are_separate_logs),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
