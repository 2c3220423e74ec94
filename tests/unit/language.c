/* What inference reads out of plain messages: identifiers, holes, senses and templates. */
#include "infer/language/english.h"
#include "infer/language/holes.h"
#include "infer/language/identifiers.h"
#include "support/harness.h"
#include "support/simulated_study.h"

struct example {
    const char *input;
    const char *expected;
};

typedef void describer(lag_buffer *into, const char *input);

static void check_examples(describer *describe, const struct example *examples, size_t count)
{
    size_t wrong = 0;

    for (size_t i = 0; i < count; i++) {
        LAG_AUTO_VECTOR lag_buffer found = {0};

        describe(&found, examples[i].input);
        if (strcmp(lag_buffer_string(&found), examples[i].expected) == 0)
            continue;
        print_error("\"%s\" gave \"%s\", not \"%s\"\n", examples[i].input,
                    lag_buffer_string(&found), examples[i].expected);
        wrong++;
    }
    assert_int_equal(wrong, 0);
}

static void start_item(lag_buffer *into)
{
    if (into->count)
        lag_append_string(into, ", ");
}

static void describe_identifiers(lag_buffer *into, const char *token)
{
    static const char *const forms[] = {
        [LAG_ID_NUMBER] = "number", [LAG_ID_DOTTED] = "dotted",   [LAG_ID_INDEX] = "index",
        [LAG_ID_NAME] = "name",     [LAG_ID_FIELDED] = "fielded", [LAG_ID_OPAQUE] = "opaque",
        [LAG_ID_HOST] = "host"};
    LAG_AUTO_FREE struct lag_identifier *found =
        lag_new_array(struct lag_identifier, LAG_MOST_IDENTIFIERS);
    unsigned count = lag_find_identifiers(lag_text_of(token), found);

    for (unsigned i = 0; i < count; i++) {
        start_item(into);
        lag_append_format(into, "%s %.*s", forms[found[i].form], LAG_TEXT_ARGS(found[i].text));
        if (found[i].word.size)
            lag_append_format(into, " (%.*s)", LAG_TEXT_ARGS(found[i].word));
        if (found[i].embedded)
            lag_append_string(into, " embedded");
    }
}

static void identifiers_in_tokens(void **state)
{
    static const struct example examples[] = {
        {"crate-7", "number crate-7 (crate)"},
        {"NightPorter12", "number NightPorter12 (Porter)"},
        {"shelf_1_3", "name shelf_1_3 (shelf)"},
        {"order_1711360800_0011_m_5", "fielded order_1711360800_0011_m_5 (order)"},
        {"tour-20240325-01/7", "fielded tour-20240325-01 (tour), number 7"},
        {"/yard/order_1711360800_2/out", "fielded order_1711360800_2 (order) embedded"},
        {"req-38101a0b-2096-447d-96ea-a692162415ae",
         "opaque req-38101a0b-2096-447d-96ea-a692162415ae (req)"},
        {"0x14ed93111f20005", "opaque 0x14ed93111f20005"},
        {"Widget@1ebe6739", ""},
        {"and/or", ""},
    };

    check_examples(describe_identifiers, examples, LAG_COUNT_OF(examples));
}

static void hosts_in_tokens(void **state)
{
    static const struct example examples[] = {
        {"192.0.2.7:8020", "host 192.0.2.7"},
        {"dock7.example.com", "host dock7"},
        {"dock7:9000", "host dock7"},
        {"dock7.example.com/192.0.2.7:8020", "host dock7"},
        {"127.0.0.1:4040", "host 127.0.0.1:4040"},
        {"127.0.0.1", ""},
        {"Gate.java:77", ""},
        {"store://dock7:9000/yard/north", ""},
    };

    check_examples(describe_identifiers, examples, LAG_COUNT_OF(examples));
}

static const char *shape_of(const char *message)
{
    LAG_CLEANUP(lag_strings_deinit) struct lag_strings tokens = {0};
    LAG_AUTO_FREE char *padded = lag_format("%s\n%*s", message, LAG_SHAPE_PADDING, "");
    char *shape = lag_allocate(LAG_SHAPE_ROOM, 1);
    struct lag_values values;

    *lag_shape_text((struct lag_text){padded, strlen(message)}, &tokens, shape, &values) = '\0';
    return until_test_ends(shape);
}

static void describe_holes(lag_buffer *into, const char *message)
{
    static const char *const prepositions[] = {
        [LAG_PREPOSITION_NONE] = "", [LAG_PREPOSITION_ON] = "on ", [LAG_PREPOSITION_IN] = "in "};
    LAG_AUTO_FREE struct lag_hole_reading *holes =
        lag_new_array(struct lag_hole_reading, LAG_MOST_HOLES);
    unsigned count = lag_read_holes(lag_text_of(shape_of(message)), holes);

    for (const struct lag_hole_reading *hole = holes; hole < holes + count; hole++) {
        start_item(into);
        if (hole->unit)
            lag_append_format(into, "%s%s", hole->lasted ? "lasted " : "", hole->unit->symbol);
        else if (hole->measures)
            lag_append_format(into, "count of %.*s", LAG_TEXT_ARGS(hole->counted));
        else if (hole->noun.size)
            lag_append_format(into, "%s%.*s", prepositions[hole->preposition],
                              LAG_TEXT_ARGS(hole->noun));
        else
            lag_append_char(into, '?');
    }
}

static void words_around_holes(void **state)
{
    static const struct example examples[] = {
        {"Moved crate 7 in tour 2 on lorry 3", "crate, in tour, on lorry"},
        {"crate_id=7 tourId=2 lorry #3", "crate, tour, lorry"},
        {"Found a crate with id 7", "crate"},
        {"Loaded in 250 ms", "lasted ms"},
        {"It took 1.5s", "lasted s"},
        {"The timeout is 30 seconds", "s"},
        {"duration_ms=12 rows: 500", "lasted ms, count of row"},
        {"Read 3.5 MB and 12 boxes, 80% full", "MiB, count of box, %"},
        {"Listening on port 8080 with status 2", "?, ?"},
        {"Loading 7", "?"},
    };

    check_examples(describe_holes, examples, LAG_COUNT_OF(examples));
}

static void describe_sense(lag_buffer *into, const char *message)
{
    static const char *const verbs[] = {
        [LAG_VERB_NONE] = "none",       [LAG_VERB_QUEUED] = "queued",
        [LAG_VERB_STARTED] = "started", [LAG_VERB_DONE] = "done",
        [LAG_VERB_STOPPED] = "stopped", [LAG_VERB_CANCELLED] = "cancelled",
        [LAG_VERB_FAILED] = "failed"};
    struct lag_text rest = lag_text_of(message);
    enum lag_level level = lag_level_of(lag_text_split(&rest, ' '));
    struct lag_sense sense = lag_sense_of(lag_text_of(shape_of(rest.data)), level);

    lag_append_format(into, "%s%s%s%s", verbs[sense.verb], sense.trouble ? " trouble" : "",
                      sense.retry ? " retry" : "", sense.farewell ? " farewell" : "");
}

static void senses_of_messages(void **state)
{
    static const struct example examples[] = {
        {"INFO Submitted crate 7", "queued"},
        {"INFO Launching crate 7", "started"},
        {"INFO Processing of crate 7 finished in 3 s", "done"},
        {"INFO Running crate 7 failed", "failed trouble"},
        {"INFO Crate 7 was killed", "cancelled"},
        {"INFO Crate 7 went from RUNNING to FAILED", "failed trouble"},
        {"INFO Crate 7: FAILED -> RUNNING", "started"},
        {"INFO Finished tour 2 with failed=0 and no error", "done"},
        {"INFO Set yard.failure.limit to 3", "none"},
        {"INFO Crate 7 has not finished", "none trouble"},
        {"INFO Caught yard.JamException", "failed trouble"},
        {"WARN Could not reach the gate, retrying", "none trouble retry"},
        {"ERROR The gate is rusty", "failed trouble"},
        {"DEBUG Lookup failed", "none"},
        {"INFO Shutting down", "none farewell"},
    };

    check_examples(describe_sense, examples, LAG_COUNT_OF(examples));
}

static void describe_templates(lag_buffer *into, const char *messages)
{
    LAG_CLEANUP(close_study) struct open_study opened;
    LAG_AUTO_VECTOR lag_buffer log = {0};
    const char *path = "yard.log";

    /* With the logger's colon the header is closed, however alike the messages are. */
    for (struct lag_text rest = lag_text_of(messages); rest.size;) {
        struct lag_text message = lag_text_split(&rest, '\n');

        lag_append_format(&log, "2024-03-25 10:00:00 INFO Yard: %.*s\n", LAG_TEXT_ARGS(message));
    }
    write_file(path, lag_buffer_text(&log));

    open_study(&opened, &path, 1, (struct division){0});
    lag_for_each (template, &opened.study.templates.list) {
        start_item(into);
        lag_append_format(into, "%u %s", (unsigned)template->count, template->text);
    }
}

static void templates_have_typed_holes(void **state)
{
    static const struct example examples[] = {
        {"Moved crate 7 in 20 ms\nMoved crate 8 in 1.5 ms", "2 Moved crate <id> in <n ms>"},
        {"Wrote 12 rows to /yard/north", "1 Wrote <n> rows to <*>"},
        {"Reached dock7:9000 with status 3", "1 Reached <id> with status <*>"},
        {"Stored 900 B\nStored 1.2 KiB", "2 Stored <n B>"},
    };

    check_examples(describe_templates, examples, LAG_COUNT_OF(examples));
}

static void templates_merge_on_enough_evidence(void **state)
{
    static const struct example examples[] = {
        {"Gave the key to ann\nGave the key to bob\nGave the key to cy\nGave the key to dee",
         "4 Gave the key to <*>"},
        {"Gave the key to bob\nGave the key to ann\nGave the key to bob",
         "2 Gave the key to bob, 1 Gave the key to ann"},
        {"Gave the key to /dev/null\nGave the key to ann", "2 Gave the key to <*>"},
    };

    check_examples(describe_templates, examples, LAG_COUNT_OF(examples));
}

static void state_words_keep_templates_apart(void **state)
{
    static const struct example examples[] = {
        {"The gate is now NEW\nThe gate is now OPEN\nThe gate is now SHUT\nThe gate is now STUCK",
         "1 The gate is now NEW, 1 The gate is now OPEN, 1 The gate is now SHUT, "
         "1 The gate is now STUCK"},
        {"The old gate closed\nThe old gate failed\nThe old gate jammed\nThe old gate opened",
         "1 The old gate closed, 1 The old gate failed, 1 The old gate jammed, "
         "1 The old gate opened"},
    };

    check_examples(describe_templates, examples, LAG_COUNT_OF(examples));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(identifiers_in_tokens),
        IN_SCRATCH(hosts_in_tokens),
        IN_SCRATCH(words_around_holes),
        IN_SCRATCH(senses_of_messages),
        IN_SCRATCH(templates_have_typed_holes),
        IN_SCRATCH(templates_merge_on_enough_evidence),
        IN_SCRATCH(state_words_keep_templates_apart),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
