/* What must hold of any graph of activities, and of any schedule. */
#include "support/table.h"
#include "support/written_events.h"

enum {
    SEEDS = 25,
    WORKERS = 5,
    STEPS = 120,
    STAGES = 6,
};

/* Whoever is furthest behind works or sends, so that no worker waits for nothing. */
static void write_activities(uint64_t seed)
{
    LAG_AUTO_VECTOR lag_buffer file = {0};
    uint32_t now[WORKERS] = {0};

    for (int step = 0; step < STEPS; step++) {
        uint32_t worker = random_below(&seed, WORKERS);
        uint32_t other = (worker + 1 + random_below(&seed, WORKERS - 1)) % WORKERS;
        uint32_t start = now[worker] + random_below(&seed, 2) * random_below(&seed, 50);

        now[worker] = start + 1 + random_below(&seed, 1000);
        lag_append_format(&file,
                          "{\"worker\":\"w%u\",\"start\":%u,\"end\":%u,\"operator\":\"op%u\"}\n",
                          worker, start, now[worker], random_below(&seed, 3));

        uint32_t received = now[worker] + random_below(&seed, 300);
        lag_append_format(
            &file,
            "{\"from\":\"w%u\",\"to\":\"w%u\",\"sent\":%u,\"received\":%u,\"type\":\"data\"}\n",
            worker, other, now[worker], received);
        now[other] = LAG_MAX(now[other], received);
    }
    write_file("events", lag_buffer_text(&file));
}

static long write_stage(lag_buffer *log, uint64_t *seed, unsigned stage, long start,
                        long *free_from)
{
    unsigned tasks = 4 + random_below(seed, 12);
    long end = start;

    for (unsigned i = 0; i < tasks; i++) {
        unsigned slot = 0;

        for (unsigned other = 1; other < WORKERS; other++)
            slot = free_from[other] < free_from[slot] ? other : slot;

        long begun = LAG_MAX(start, free_from[slot]);
        free_from[slot] = begun + 100 + random_below(seed, 3000);
        add_task(log, (struct written_task){stage * 100 + i, stage, i, slot, begun, free_from[slot],
                                            random_below(seed, 100)});
        end = LAG_MAX(end, free_from[slot]);
    }
    return end;
}

/* A stage follows any earlier one, and so may run beside others. */
static void write_job(uint64_t seed)
{
    lag_buffer log = {0};
    long free_from[WORKERS] = {0};
    long ends[STAGES] = {0};
    long start = 0;
    long last = 0;

    start_app(&log);
    for (unsigned i = 0; i < WORKERS; i++)
        add_executor(&log, i, 1, 0);
    for (unsigned stage = 0; stage < STAGES; stage++) {
        unsigned parent = random_below(&seed, LAG_MAX(stage, 1U));

        start = LAG_MAX(start, ends[parent]) + random_below(&seed, 500);
        ends[stage] = write_stage(&log, &seed, stage, start, free_from);
        add_stage(&log, stage, stage ? until_test_ends(lag_format("%u", parent)) : "", start,
                  ends[stage]);
        last = LAG_MAX(last, ends[stage]);
    }
    end_app(&log, last);
}

static void check_sums(const char *options)
{
    const json_t *windows =
        parse_items(shell_ok("lagstitch bottlenecks --json %s events", options));

    assert_true(json_array_size(windows) > 0);
    for (size_t i = 0; i < json_array_size(windows); i++) {
        const char *type;
        json_t *share;
        double sum = 0;

        json_object_foreach(json_object_get(json_array_get(windows, i), "activity"), type, share)
            sum += json_number_value(share);
        assert_float_equal(sum, 1, 1e-6);
    }
}

static const json_t *predict(const char *change)
{
    return json_array_get(parse_items(shell_ok("lagstitch whatif --json %s events", change)), 0);
}

/* The names must be those of an operator and a worker. Returns the greatest gain. */
static double check_gains(const char *operator_name, const char *worker)
{
    const char *const factors[] = {"1", "1.5", "4", "1e9"};
    double gain = 0;

    assert_true(number_field(predict(""), "replay_error") == 0);
    for (int side = 0; side < 2; side++) {
        double before = 0;

        for (size_t i = 0; i < LAG_COUNT_OF(factors); i++) {
            const char *change = until_test_ends(
                lag_format("--faster '%s=%s'", side ? worker : operator_name, factors[i]));
            double saved = number_field(predict(change), "saved_s");

            assert_true(i ? saved >= before : saved == 0);
            before = saved;
        }
        gain = LAG_MAX(gain, before);
    }
    assert_true(number_field(predict("--level '*'"), "saved_s") >= 0);
    return gain;
}

static void participation_sums_to_one(void **state)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        write_activities(seed);
        check_sums("");
        check_sums("--window 1700ns");
        write_job(seed);
        check_sums("");
        check_sums("--window 900ms");
    }
}

static void no_change_gains_nothing_and_a_greater_speed_up_never_gains_less(void **state)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        write_activities(seed);
        assert_true(check_gains("op1", "w2") > 0);
        write_job(seed);
        assert_true(check_gains("stage 0", "executor 1") > 0);
    }
}

static void more_cores_never_lengthen_a_run(void **state)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        write_job(seed);

        const json_t *curve = json_object_get(predict("--cores 1,2,3,4,5,6,7,9,20"), "curve");
        assert_int_equal(json_array_size(curve), 9);
        for (size_t i = 1; i < json_array_size(curve); i++)
            assert_true(number_field(json_array_get(curve, i), "predicted_s") <=
                        number_field(json_array_get(curve, i - 1), "predicted_s"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(participation_sums_to_one),
        IN_SCRATCH(no_change_gains_nothing_and_a_greater_speed_up_never_gains_less),
        IN_SCRATCH(more_cores_never_lengthen_a_run),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
