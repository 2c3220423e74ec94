/* Work that is slow for a while, against work that is only erratic. */
#include "support/written_log.h"

#include <math.h>

enum {
    REQUESTS = 3000,
    HOSTS = 3,
    EVERYWHERE = -1,
    SEEDS = 8,
    UNIFORM_DRAWS = 12,
    RESOLUTION = 1000,
};

#define SPACING (200 * LAG_MILLISECOND)
#define MEDIAN_LATENCY (50 * LAG_MILLISECOND)

struct trouble {
    lag_time from;
    lag_time to;
    double factor;
    int host;
    double sigma;
    unsigned seed;
};

static double draw_normal(unsigned *seed)
{
    double sum = 0;

    for (int i = 0; i < UNIFORM_DRAWS; i++)
        sum += (double)(rand_r(seed) % RESOLUTION) / RESOLUTION;
    return sum - UNIFORM_DRAWS / 2.0;
}

static json_t *diagnose_service(struct trouble trouble)
{
    lag_buffer log = {0};

    for (int i = 0; i < REQUESTS; i++) {
        lag_time start = i * SPACING;
        bool is_hit = start >= trouble.from && start < trouble.to &&
                      (trouble.host == EVERYWHERE || trouble.host == i % HOSTS);
        double latency = MEDIAN_LATENCY * exp(trouble.sigma * draw_normal(&trouble.seed));

        latency *= is_hit ? trouble.factor : 1;
        add_line(&log, start, "INFO web: Started request %d on worker %d", i, i % HOSTS);
        add_line(&log, start + (lag_time)latency, "INFO web: Finished request %d on worker %d", i,
                 i % HOSTS);
    }
    return diagnose_log(&log);
}

static const char *title_of(const json_t *items)
{
    return json_string_value(json_object_get(json_array_get(items, 1), "title"));
}

static void a_slowdown_everywhere_is_dated(void **state)
{
    json_t *items =
        diagnose_service((struct trouble){5 * LAG_MINUTE, 7 * LAG_MINUTE, 40, EVERYWHERE, 0.5});

    assert_string_equal(first_alarm(items), "slow period");
    assert_contains(title_of(items), ":05:00 to ");
    assert_contains(title_of(items), ":06:59, requests took ");
    assert_float_equal(number_field(json_array_get(items, 1), "lost_s"), 120, 15);
}

static void a_slowdown_may_fill_most_of_the_logs(void **state)
{
    json_t *items =
        diagnose_service((struct trouble){2 * LAG_MINUTE, 10 * LAG_MINUTE, 20, EVERYWHERE, 0.3});

    assert_string_equal(first_alarm(items), "slow period");
    assert_contains(title_of(items), ":02:00 to ");
}

static void a_slowdown_of_one_worker_names_it(void **state)
{
    json_t *items = diagnose_service((struct trouble){5 * LAG_MINUTE, 8 * LAG_MINUTE, 60, 1, 0.5});

    assert_string_equal(first_alarm(items), "slow period");
    assert_contains(title_of(items), "requests on worker 1 took");
}

static void a_wide_spread_is_no_period(void **state)
{
    for (unsigned seed = 0; seed < SEEDS; seed++)
        assert_string_equal(first_alarm(diagnose_service(
                                (struct trouble){.sigma = 0.2 * (seed + 1), .seed = seed})),
                            "none");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(a_slowdown_everywhere_is_dated),
        IN_SCRATCH(a_slowdown_may_fill_most_of_the_logs),
        IN_SCRATCH(a_slowdown_of_one_worker_names_it),
        IN_SCRATCH(a_wide_spread_is_no_period),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
