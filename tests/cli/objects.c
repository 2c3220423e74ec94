/* Objects, their types and records, and templates, on the logs of a made-up bakery. */
#include "support/harness.h"

enum {
    BATCHES = 3,
    LOAVES_IN_A_BATCH = 6,
    LOAVES = BATCHES * LOAVES_IN_A_BATCH,
    OVENS = 2,
    FIRST_LOAF = 100,
    BAKING_S = 2,
    MINUTE_S = 60,
};

static void say(lag_buffer *log, int second, const char *format, ...) LAG_PRINTF(3, 4);

static void say(lag_buffer *log, int second, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    const char *message = until_test_ends(lag_format_list(format, arguments));
    va_end(arguments);

    lag_append_format(log, "2024-03-05 10:%02d:%02d,000 INFO %s\n", second / MINUTE_S,
                      second % MINUTE_S, message);
}

static void save(lag_buffer *log, const char *path)
{
    write_file(path, lag_buffer_text(log));
    lag_vector_deinit(log);
}

/* Batches hold loaves, and ovens bake them. An oven's number is only in the path of its log. */
static void write_bakery(void)
{
    lag_buffer office = {0};
    lag_buffer ovens[OVENS] = {0};
    int loaf = FIRST_LOAF;
    int now = 0;

    for (int batch = 0; batch < BATCHES; batch++) {
        say(&office, now++, "[main] office: Starting batch %d", batch);
        for (int i = 0; i < LOAVES_IN_A_BATCH; i++, loaf++, now += BAKING_S + 1) {
            int oven = loaf % OVENS;

            say(&office, now, "[main] office: Starting loaf %d in batch %d on oven %d", loaf, batch,
                oven);
            say(&ovens[oven], now + 1, "[loaf-%d] baker: Dough weighs 900 bytes", loaf);
            say(&office, now + BAKING_S, "[main] office: Finished loaf %d in %d000 ms", loaf,
                BAKING_S);
        }
        say(&office, now++, "[main] office: Finished batch %d", batch);
    }

    save(&office, "logs/office.log");
    save(&ovens[0], "logs/oven-0/baker.log");
    save(&ovens[1], "logs/oven-1/baker.log");
}

static json_t *items_of(const char *command)
{
    return parse_items(shell_ok("lagstitch %s --json logs", command));
}

static json_t *find(const json_t *items, const char *key, const char *value)
{
    for (size_t i = 0; i < json_array_size(items); i++) {
        if (strcmp(string_field(json_array_get(items, i), key), value) == 0)
            return json_array_get(items, i);
    }
    fail_msg("no item has %s \"%s\"", key, value);
    return NULL;
}

static bool has_parent(const json_t *objects, const char *child, const char *parent)
{
    const json_t *parents = json_object_get(find(objects, "name", child), "parents");
    const json_t *id = json_object_get(find(objects, "name", parent), "id");

    for (size_t i = 0; i < json_array_size(parents); i++) {
        if (json_equal(json_array_get(parents, i), id))
            return true;
    }
    return false;
}

static json_t *link_between(const json_t *types, const char *child, const char *parent)
{
    return find(json_object_get(find(types, "type", child), "parents"), "type", parent);
}

static void types_have_counts_links_and_bases(void **state)
{
    write_bakery();

    json_t *types = items_of("objects --types");

    assert_int_equal(number_field(find(types, "type", "loaf"), "count"), LOAVES);
    assert_int_equal(number_field(find(types, "type", "batch"), "count"), BATCHES);
    assert_int_equal(number_field(find(types, "type", "oven"), "count"), OVENS);
    assert_string_equal(string_field(link_between(types, "loaf", "batch"), "kind"), "contained in");
    assert_string_equal(string_field(link_between(types, "loaf", "oven"), "kind"), "runs on");
    assert_contains(string_field(link_between(types, "loaf", "batch"), "basis"), "shared");
}

static void an_object_has_a_life_and_parents(void **state)
{
    write_bakery();

    json_t *objects = items_of("objects");
    json_t *loaf = find(objects, "name", "loaf 107");

    assert_string_equal(string_field(loaf, "start"), "2024-03-05T10:00:24.000Z");
    assert_string_equal(string_field(loaf, "end"), "2024-03-05T10:00:26.000Z");
    assert_true(has_parent(objects, "loaf 107", "batch 1"));
    assert_true(has_parent(objects, "loaf 107", "oven 1"));
    assert_false(has_parent(objects, "loaf 107", "batch 0"));
    assert_null(json_object_get(loaf, "records"));
}

static void order_links_objects_that_share_no_record(void **state)
{
    write_bakery();
    shell_ok("sed -i 's/ in batch [0-9]//' logs/office.log");

    json_t *link = link_between(items_of("objects --types"), "loaf", "batch");

    assert_string_equal(string_field(link, "basis"), "order");
    assert_true(has_parent(items_of("objects"), "loaf 107", "batch 1"));
}

static void an_id_in_a_path_links_its_logs_objects(void **state)
{
    write_bakery();
    shell_ok("sed -i 's/ on oven [0-9]//' logs/office.log && "
             "sed -i '1i 2024-03-05 10:00:00,000 INFO [main] office: Registered oven 0\\n"
             "2024-03-05 10:00:00,000 INFO [main] office: Registered oven 1' logs/office.log");

    json_t *objects = items_of("objects");

    assert_true(has_parent(objects, "loaf 107", "oven 1"));
    assert_true(has_parent(objects, "loaf 108", "oven 0"));
}

static void records_include_those_of_a_thread_named_after_the_object(void **state)
{
    write_bakery();

    json_t *loaf = find(items_of("objects --records"), "name", "loaf 107");
    json_t *places = json_object_get(loaf, "records");

    assert_int_equal(json_array_size(places), 3);
    assert_int_equal(number_field(find(places, "file", "logs/office.log"), "line"), 18);
    assert_int_equal(number_field(find(places, "file", "logs/oven-1/baker.log"), "line"), 4);
}

static void an_id_inside_an_id_gives_the_parent(void **state)
{
    lag_buffer log = {0};

    /* The orders overlap, so that only the ids can tell whose a parcel is. */
    for (int order = 1; order <= BATCHES; order++)
        say(&log, order, "shop: Started order_1709632800_%04d", order);
    for (int i = 0; i < LOAVES; i++) {
        int order = 1 + i % BATCHES;
        int now = BATCHES + 1 + i;

        say(&log, now, "shop: Started parcel_1709632800_%04d_%06d", order, i / BATCHES);
        say(&log, now + 1, "shop: Finished parcel_1709632800_%04d_%06d", order, i / BATCHES);
    }
    save(&log, "logs/shop.log");

    json_t *objects = items_of("objects");

    assert_true(has_parent(objects, "parcel_1709632800_0002_000004", "order_1709632800_0002"));
    assert_false(has_parent(objects, "parcel_1709632800_0002_000004", "order_1709632800_0003"));
}

static void two_names_for_one_object_are_merged(void **state)
{
    write_bakery();
    shell_ok("sed -i -E 's/Starting loaf 1([0-9]+)/& (ticket 7\\1)/' logs/office.log");

    const char *by_loaf = shell_ok("lagstitch show --json 'loaf 107' logs");

    assert_contains(by_loaf, "Finished loaf 107");
    assert_string_equal(shell_ok("lagstitch show --json 'ticket 707' logs"), by_loaf);
}

static void graphviz_draws_the_types(void **state)
{
    write_bakery();

    struct result drawing = shell("lagstitch objects --dot logs | dot -Tplain");

    assert_int_equal(drawing.status, 0);
    assert_string_equal(drawing.err, "");
    assert_contains(drawing.out, "loaf");
    assert_contains(drawing.out, "\nedge ");
}

static int indent_of(const char *name)
{
    const char *column = shell_ok("lagstitch objects --top 99 logs | "
                                  "awk '!at { at = index($0, \"%s\") } END { print at }'",
                                  name);

    return (int)strtol(column, NULL, 10);
}

static void the_tree_indents_children_and_counts_the_rest(void **state)
{
    write_bakery();

    assert_true(indent_of("batch 1") > 0);
    assert_true(indent_of("loaf 107") > indent_of("batch 1"));
    assert_contains(shell_ok("lagstitch objects --top 2 logs"), "4 more");
}

static void a_log_without_ids_gets_an_explanation(void **state)
{
    write_file("logs/app.log", lag_text_of("2024-03-05 10:00:00,000 INFO api: opened\n"));

    struct result result = shell("lagstitch objects logs");

    assert_int_equal(result.status, 0);
    assert_contains(*result.out ? result.out : result.err, " id");
}

static void show_merges_an_objects_records_by_time(void **state)
{
    write_bakery();

    json_t *records = items_of("show 'loaf 107'");

    assert_int_equal(json_array_size(records), 3);
    assert_contains(string_field(json_array_get(records, 0), "message"), "Starting loaf 107");
    assert_string_equal(string_field(json_array_get(records, 1), "file"), "logs/oven-1/baker.log");
    assert_contains(string_field(json_array_get(records, 2), "message"), "Finished loaf 107");
}

static void show_refuses_an_unknown_name_and_offers_others(void **state)
{
    write_bakery();

    struct result result = shell("lagstitch show 'loaf 10' logs");

    assert_int_equal(result.status, 1);
    assert_string_equal(result.out, "");
    assert_contains(result.err, "'loaf 10'");
    assert_contains(result.err, "'loaf 100'");
    assert_contains(shell("lagstitch show croissant logs").err, "lagstitch objects");
}

static void show_can_be_held_to_one_run(void **state)
{
    const char *both = shell_ok("cp -r \"$ROOT\"/examples logs && lagstitch show 'TID 3' logs");
    const char *one = shell_ok("lagstitch show --run app-20261225090442-0000 'TID 3' logs");

    assert_contains(both, "spark-skew");
    assert_contains(both, "spark-retry");
    assert_contains(one, "spark-retry");
    assert_lacks(one, "spark-skew");
}

static void templates_have_typed_holes_and_counts(void **state)
{
    write_bakery();

    json_t *templates = items_of("templates");
    json_t *finished = find(templates, "text", "Finished loaf <id> in <n ms>");

    assert_int_equal(json_array_size(templates), 5);
    assert_int_equal(number_field(finished, "count"), LOAVES);
    assert_int_equal(number_field(json_array_get(templates, 4), "count"), BATCHES);
    assert_int_equal(json_array_size(items_of("templates --top 2")), 2);
}

static void each_record_gets_its_statements_template(void **state)
{
    write_bakery();

    json_t *finished = find(items_of("templates"), "text", "Finished loaf <id> in <n ms>");
    json_t *records = items_of("templates --per-record");
    lag_buffer lines = {0};

    assert_int_equal(json_array_size(records), 3 * LOAVES + 2 * BATCHES);
    for (size_t i = 0; i < json_array_size(records); i++) {
        json_t *record = json_array_get(records, i);

        if (number_field(record, "template") == number_field(finished, "template"))
            lag_append_format(&lines, "%.0f\n", number_field(record, "line"));
    }
    assert_string_equal(until_test_ends(lag_buffer_take(&lines)),
                        shell_ok("grep -n 'Finished loaf' logs/office.log | cut -d: -f1"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(types_have_counts_links_and_bases),
        IN_SCRATCH(an_object_has_a_life_and_parents),
        IN_SCRATCH(order_links_objects_that_share_no_record),
        IN_SCRATCH(an_id_in_a_path_links_its_logs_objects),
        IN_SCRATCH(records_include_those_of_a_thread_named_after_the_object),
        IN_SCRATCH(an_id_inside_an_id_gives_the_parent),
        IN_SCRATCH(two_names_for_one_object_are_merged),
        IN_SCRATCH(graphviz_draws_the_types),
        IN_SCRATCH(the_tree_indents_children_and_counts_the_rest),
        IN_SCRATCH(a_log_without_ids_gets_an_explanation),
        IN_SCRATCH(show_merges_an_objects_records_by_time),
        IN_SCRATCH(show_refuses_an_unknown_name_and_offers_others),
        IN_SCRATCH(show_can_be_held_to_one_run),
        IN_SCRATCH(templates_have_typed_holes_and_counts),
        IN_SCRATCH(each_record_gets_its_statements_template),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
