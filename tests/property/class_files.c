/* Whatever bytes of a class or a model are changed, reading and analysing it stays within bounds.
 */
#include "formats/jvm/jvm.h"
#include "infer/bytecode/bytecode.h"
#include "input/jars.h"
#include "summary/program_store.h"
#include "summary/sealing.h"
#include "support/harness.h"

enum {
    ROUNDS = 500,
    MOST_CHANGES = 3,
};

struct trial {
    struct lag_classes classes;
    uint64_t seed;
    unsigned changes;
    size_t refused;
};

static void change_bytes(lag_buffer *bytes, size_t first, unsigned changes, uint64_t *seed)
{
    while (changes--)
        bytes->items[first + random_below(seed, (uint32_t)(bytes->count - first))] =
            (char)random_below(seed, random_below(seed, 2) ? 8 : 256);
}

static void read_changed(void *context, const struct lag_jar_entry *entry)
{
    struct trial *trial = context;
    LAG_AUTO_VECTOR lag_buffer bytes = {0};

    lag_append(&bytes, entry->bytes);
    change_bytes(&bytes, 0, trial->changes, &trial->seed);
    if (entry->is_class)
        trial->refused += !lag_read_class(&trial->classes, lag_buffer_text(&bytes));
    else
        lag_read_bundle(&trial->classes, entry->path, lag_buffer_text(&bytes));
}

static size_t study_changed(uint64_t seed, unsigned changes, struct lag_program *ret)
{
    static const char *const jars[] = {PROGRAM_FOLDER "/shapes.jar", PROGRAM_FOLDER "/shop.jar"};
    struct trial trial = {.seed = seed, .changes = changes};
    lag_errors errors = {0};

    lag_classes_init(&trial.classes);
    for (size_t i = 0; i < LAG_COUNT_OF(jars); i++) {
        struct lag_file file;

        assert_true(lag_file_look_up(jars[i], &file));
        lag_read_jar(&file, &(struct lag_jar_reader){read_changed, &trial, SIZE_MAX, 2, &errors});
    }
    assert_int_equal(errors.count, 0);
    lag_apply_conventions(&trial.classes);
    lag_study_code(&trial.classes, true, ret);
    lag_classes_deinit(&trial.classes);
    return trial.refused;
}

/* Returns whether the bytes were taken. */
static bool reads_back(const lag_buffer *bytes)
{
    LAG_CLEANUP(lag_program_deinit) struct lag_program program;
    LAG_AUTO_VECTOR lag_buffer text = {0};
    struct lag_error *error = lag_program_decode(lag_buffer_text(bytes), "model", &program);

    if (error) {
        lag_error_destroy(error);
        return false;
    }
    for (uint32_t site = 0; site < program.sites.count; site++)
        lag_append_pattern(&text, &program, site);
    return true;
}

static void damaged_classes_give_a_valid_model(void **state)
{
    size_t refused = 0;
    size_t sites = 0;

    for (uint64_t seed = 1; seed <= ROUNDS; seed++) {
        LAG_CLEANUP(lag_program_deinit) struct lag_program program;
        LAG_AUTO_VECTOR lag_buffer bytes = {0};

        refused += study_changed(seed, 1 + seed % MOST_CHANGES, &program);
        lag_program_encode(&program, &bytes);
        sites += program.sites.count;
        assert_true(reads_back(&bytes));
    }
    assert_true(refused > ROUNDS && sites > ROUNDS);
}

static void a_changed_model_with_a_right_checksum_is_checked(void **state)
{
    LAG_CLEANUP(lag_program_deinit) struct lag_program program;
    size_t start = strlen(LAG_PROGRAM_MAGIC);
    size_t taken = 0;

    study_changed(1, 0, &program);
    for (uint64_t round = 1; round <= ROUNDS * 10; round++) {
        LAG_AUTO_VECTOR lag_buffer bytes = {0};
        uint64_t seed = round;

        lag_program_encode(&program, &bytes);
        bytes.count -= sizeof(uint64_t);
        change_bytes(&bytes, start, 1, &seed);
        lag_seal(&bytes, start);
        taken += reads_back(&bytes);
    }
    assert_in_range(taken, ROUNDS, ROUNDS * 9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(damaged_classes_give_a_valid_model),
        cmocka_unit_test(a_changed_model_with_a_right_checksum_is_checked),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
