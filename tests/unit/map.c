/* The hash table against a plain array. */
#include "base/map.h"
#include "support/harness.h"

enum {
    KEYS = 200,
    STEPS = 20000,
};

static void removing_a_key_keeps_all_others(void **state)
{
    LAG_AUTO_MAP struct lag_map map = {0};
    LAG_AUTO_FREE uint32_t *expected = lag_new_indexes(KEYS);
    uint64_t seed = 1;

    for (uint32_t step = 0; step < STEPS; step++) {
        uint32_t key = random_below(&seed, KEYS);
        size_t count = 0;

        expected[key] = random_below(&seed, 2) ? step : LAG_NONE;
        if (expected[key] == LAG_NONE)
            lag_map_remove(&map, key);
        else
            *lag_map_at(&map, key, 0) = step;

        for (key = 0; key < KEYS; key++) {
            assert_int_equal(lag_map_get(&map, key), expected[key]);
            count += expected[key] != LAG_NONE;
        }
        assert_int_equal(map.count, count);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(removing_a_key_keeps_all_others),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
