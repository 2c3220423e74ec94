/* A stored summary that was damaged is refused, or else is safe to replay and to diagnose. */
#include "base/hash.h"
#include "infer/templates/templates.h"
#include "summary/replay.h"
#include "summary/store.h"
#include "support/harness.h"
#include "support/simulated_study.h"
#include "support/simulator.h"

enum {
    CHECKSUM_SIZE = sizeof(XXH64_canonical_t),
    PART_SIZE = 1500,
    DAMAGED_COPIES = 2500,
    MOST_CHANGES = 3,
};

#define NAME "yard.summary"

/* The logs are kept short, so that every byte of their summary can be tried. */
static void make_summary(struct open_study *opened, lag_buffer *bytes)
{
    const char *folder = "logs";

    simulate("whole", PLANT_RETRIES, 1);
    shell_ok("mkdir logs && cd whole && for log in *; do "
             "grep -E -A2 -m9 'Failed|pot 10[0-3]' $log > ../logs/$log; done");
    open_study(opened, &folder, 1, (struct division){1, PART_SIZE});
    lag_summary_encode(&opened->study.summary, bytes);
}

static void append_checksum(lag_buffer *bytes)
{
    XXH64_canonical_t checksum;

    XXH64_canonicalFromHash(&checksum, lag_hash(lag_buffer_text(bytes)));
    lag_append(bytes, (struct lag_text){(const char *)checksum.digest, CHECKSUM_SIZE});
}

/* Decodes a copy of the exact size, so that the sanitizer sees a read past its end. */
static bool is_accepted(struct lag_text bytes, lag_parts *parts)
{
    LAG_AUTO_FREE char *copy = lag_allocate(LAG_MAX(bytes.size, 1U), 1);

    memcpy(copy, bytes.data, bytes.size);

    struct lag_error *error = lag_summary_decode((struct lag_text){copy, bytes.size}, NAME, parts);
    if (!error)
        return true;

    assert_contains(error->message, NAME ": ");
    assert_contains(error->message, "; ");
    assert_int_equal(parts->count, 0);
    lag_error_destroy(error);
    return false;
}

static void assert_refused(struct lag_text bytes)
{
    lag_parts parts = {0};

    assert_false(is_accepted(bytes, &parts));
}

static void replay_all(const struct lag_summary *summary)
{
    LAG_AUTO_VECTOR lag_buffer text = {0};
    uint64_t records = 0;

    lag_for_each (part, &summary->parts) {
        struct lag_replay replay = lag_replay_of(summary, part);
        struct lag_entry entry;
        struct lag_values values;

        for (; lag_replay_next(&replay, &entry, &values); records++)
            lag_append_unshaped(&text, summary->shapes.items[entry.shape].key.text, &values,
                                &summary->tokens);
    }
    assert_int_equal(records, summary->records);
}

static void use_parts(lag_parts *parts, struct lag_intake *intake)
{
    LAG_CLEANUP(lag_study_deinit) struct lag_study study = {.intake = intake};

    lag_summary_settle(&study.summary, parts);
    replay_all(&study.summary);
    lag_mine_templates(&study.summary, &(struct lag_known_sites){0}, &study.templates);
    assert_true(json_array_size(parse_items(diagnosis_json(&study))) > 0);
}

static void whole_summary_encodes_the_same_again(void **state)
{
    LAG_CLEANUP(close_study) struct open_study opened;
    LAG_CLEANUP(lag_summary_deinit) struct lag_summary summary = {0};
    LAG_AUTO_VECTOR lag_buffer bytes = {0};
    LAG_AUTO_VECTOR lag_buffer again = {0};
    lag_parts parts = {0};

    make_summary(&opened, &bytes);
    assert_true(is_accepted(lag_buffer_text(&bytes), &parts));
    lag_summary_settle(&summary, &parts);
    lag_summary_encode(&summary, &again);

    assert_int_equal(summary.records, opened.study.summary.records);
    assert_true(lag_text_equal(lag_buffer_text(&again), lag_buffer_text(&bytes)));
}

static void any_changed_byte_is_refused(void **state)
{
    LAG_CLEANUP(close_study) struct open_study opened;
    LAG_AUTO_VECTOR lag_buffer bytes = {0};
    uint64_t seed = 1;

    make_summary(&opened, &bytes);
    lag_for_each (byte, &bytes) {
        char kept = *byte;

        *byte = (char)(kept + 1 + random_below(&seed, UINT8_MAX));
        assert_refused(lag_buffer_text(&bytes));
        *byte = kept;
    }
}

static void any_cut_is_refused_even_with_a_right_checksum(void **state)
{
    LAG_CLEANUP(close_study) struct open_study opened;
    LAG_AUTO_VECTOR lag_buffer bytes = {0};

    make_summary(&opened, &bytes);
    for (size_t size = 0; size < bytes.count; size++) {
        LAG_AUTO_VECTOR lag_buffer cut = {0};

        lag_append(&cut, lag_text_head(lag_buffer_text(&bytes), size));
        assert_refused(lag_buffer_text(&cut));
        append_checksum(&cut);
        if (cut.count != bytes.count)
            assert_refused(lag_buffer_text(&cut));
    }
}

/* Small values are markers and flags, so they are tried as often as all the rest. */
static void damage(lag_buffer *bytes, uint64_t *seed)
{
    for (uint32_t left = 1 + random_below(seed, MOST_CHANGES); left > 0; left--) {
        uint32_t limit = random_below(seed, 2) ? UINT8_MAX + 1 : LAG_FIRST_LITERAL;
        uint32_t at = random_below(seed, bytes->count);

        bytes->items[at] = (char)random_below(seed, limit);
    }
}

static void damage_under_a_right_checksum_is_refused_or_harmless(void **state)
{
    LAG_CLEANUP(close_study) struct open_study opened;
    LAG_AUTO_VECTOR lag_buffer bytes = {0};
    uint64_t seed = 2;
    size_t accepted = 0;

    make_summary(&opened, &bytes);
    for (int round = 0; round < DAMAGED_COPIES; round++) {
        LAG_AUTO_VECTOR lag_buffer copy = {0};
        lag_parts parts = {0};

        lag_append(&copy, lag_text_head(lag_buffer_text(&bytes), bytes.count - CHECKSUM_SIZE));
        damage(&copy, &seed);
        append_checksum(&copy);
        if (is_accepted(lag_buffer_text(&copy), &parts)) {
            use_parts(&parts, &opened.intake);
            accepted++;
        }
    }
    assert_in_range(accepted, 1, DAMAGED_COPIES - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(whole_summary_encodes_the_same_again),
        IN_SCRATCH(any_changed_byte_is_refused),
        IN_SCRATCH(any_cut_is_refused_even_with_a_right_checksum),
        IN_SCRATCH(damage_under_a_right_checksum_is_refused_or_harmless),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
