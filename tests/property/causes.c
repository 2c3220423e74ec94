/* Each detector finds the cause that was planted for it, in a system that it has never seen. */
#include "support/harness.h"
#include "support/simulated_study.h"
#include "support/simulator.h"

enum {
    SEEDS = 8,
    HEALTHY_SEEDS = 30,
};

/* The truth includes how the other work packs into the slots, which no log tells. */
#define TOLERATED_SHARE 0.25
#define TOLERATED_SECONDS 1.0
#define ROUNDING_SECONDS 0.01

struct trial {
    struct simulated_run truth;
    const char *json;
    const json_t *items; /* the summary, and then the findings */
    const json_t *top;
    uint64_t seed;
};

static void require(const struct trial *trial, bool holds, const char *what)
{
    if (holds)
        return;

    /* cmocka would cut a message of this length. */
    (void)fputs(trial->json, stderr);
    fail_msg("seed %u (kiln %u, pot %u, %.1f s lost): expected %s", (unsigned)trial->seed,
             trial->truth.kiln, trial->truth.pot, lag_seconds(trial->truth.lost), what);
}

static void require_words(const struct trial *trial, const char *key, const char *words)
{
    require(trial, strstr(string_field(trial->top, key) ?: "", words) != NULL, words);
}

static size_t count_alarms(const struct trial *trial)
{
    size_t alarms = 0;

    for (size_t i = 1; i < json_array_size(trial->items); i++)
        alarms += strcmp(string_field(json_array_get(trial->items, i), "severity"), "note") != 0;
    return alarms;
}

static struct trial run_trial(enum planted_cause cause, uint64_t seed)
{
    const char *folder = "logs";
    struct trial trial = {.truth = simulate(folder, cause, seed), .seed = seed};

    trial.json = diagnose_paths(&folder, 1, (struct division){0});
    trial.items = parse_items(trial.json);
    trial.top = json_array_get(trial.items, 1);
    return trial;
}

static struct trial find_at_top(enum planted_cause cause, uint64_t seed, const char *kind,
                                const char *severity)
{
    struct trial trial = run_trial(cause, seed);

    require(&trial, trial.top != NULL, "a finding");
    require(&trial, strcmp(string_field(trial.top, "kind"), kind) == 0, kind);
    require_words(&trial, "severity", severity);
    require(&trial, json_array_size(json_object_get(trial.top, "evidence")) > 0, "evidence");
    require(&trial, count_alarms(&trial) <= 1, "one alarm for one cause");

    double truth = lag_seconds(trial.truth.lost);
    double error = number_field(trial.top, "lost_s") - truth;
    require(&trial, LAG_MAX(error, -error) <= LAG_MAX(truth * TOLERATED_SHARE, TOLERATED_SECONDS),
            "about the true loss");
    return trial;
}

static const char *pot_name(const struct trial *trial)
{
    return until_test_ends(lag_format("pot %u", trial->truth.pot));
}

static const char *kiln_name(const struct trial *trial)
{
    return until_test_ends(lag_format("kiln %u", trial->truth.kiln));
}

static void straggler_is_explained_by_its_size(void **state)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct trial trial = find_at_top(PLANT_STRAGGLER, seed, "straggler", "problem");

        require_words(&trial, "subject", pot_name(&trial));
        require_words(&trial, "title", "firing 2");
        require_words(&trial, "detail", lag_say_size(trial.truth.pot_kib * 1024.0).text);
    }
}

static void slow_worker_is_named(void **state)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct trial trial = find_at_top(PLANT_SLOW_WORKER, seed, "slow resource", "problem");

        require_words(&trial, "title", kiln_name(&trial));
    }
}

static void worker_with_more_data_is_skew(void **state)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct trial trial = find_at_top(PLANT_SKEW, seed, "skew", "problem");

        require_words(&trial, "title", kiln_name(&trial));
    }
}

static void retries_give_their_exception(void **state)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct trial trial = find_at_top(PLANT_RETRIES, seed, "retries", "problem");

        require_words(&trial, "title", "CrackedGlazeException");
        require_words(&trial, "subject", pot_name(&trial));
    }
}

static void work_given_up_is_a_failure(void **state)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct trial trial = find_at_top(PLANT_FINAL_FAILURE, seed, "failure", "failure");

        require_words(&trial, "title", "CrackedGlazeException");
        require_words(&trial, "subject", pot_name(&trial));
    }
}

static void retry_loop_is_quoted(void **state)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct trial trial = find_at_top(PLANT_RETRY_LOOP, seed, "retry loop", "problem");

        require_words(&trial, "title", "Cannot reach the glaze store");
    }
}

static void paused_worker_is_named(void **state)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct trial trial = find_at_top(PLANT_PAUSE, seed, "pause", "problem");

        require_words(&trial, "title", kiln_name(&trial));
    }
}

static void dead_worker_is_named(void **state)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct trial trial = find_at_top(PLANT_DEAD_WORKER, seed, "silence", "problem");

        require_words(&trial, "title", kiln_name(&trial));
    }
}

static void stall_in_an_open_batch_is_found(void **state)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct trial trial = find_at_top(PLANT_STALL, seed, "stall", "problem");

        require_words(&trial, "title", "No pot ran");
    }
}

static void idle_time_between_batches_is_no_stall(void **state)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct trial trial = run_trial(PLANT_IDLE_TIME, seed);

        require(&trial, count_alarms(&trial) == 0, "no alarm");
    }
}

static void starved_work_is_named(void **state)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct trial trial = find_at_top(PLANT_STARVED_WORK, seed, "wait", "problem");

        require_words(&trial, "subject", pot_name(&trial));
    }
}

static void warm_up_is_only_a_note(void **state)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct trial trial = find_at_top(PLANT_WARM_UP, seed, "warm-up", "note");

        require(&trial, count_alarms(&trial) == 0, "no alarm");
    }
}

static void healthy_runs_raise_no_alarm(void **state)
{
    for (uint64_t seed = 0; seed < HEALTHY_SEEDS; seed++) {
        struct trial trial = run_trial(PLANT_NOTHING, seed);

        require(&trial, strstr(trial.json, "\"pot\",\"kind\":\"work\",\"count\":144") != NULL,
                "every pot as work");
        require(&trial, count_alarms(&trial) == 0, "no alarm");
    }
}

static void charges_never_exceed_the_run(void **state)
{
    for (uint64_t seed = 0; seed < SEEDS * PLANT_COUNT / 2; seed++) {
        struct trial trial = run_trial(seed % PLANT_COUNT, SEEDS + seed);
        double charged = 0;

        for (size_t i = 1; i < json_array_size(trial.items); i++)
            charged += number_field(json_array_get(trial.items, i), "lost_s");
        require(&trial, charged <= lag_seconds(trial.truth.length) + ROUNDING_SECONDS,
                "no more charged than the run took");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(straggler_is_explained_by_its_size),
        IN_SCRATCH(slow_worker_is_named),
        IN_SCRATCH(worker_with_more_data_is_skew),
        IN_SCRATCH(retries_give_their_exception),
        IN_SCRATCH(work_given_up_is_a_failure),
        IN_SCRATCH(retry_loop_is_quoted),
        IN_SCRATCH(paused_worker_is_named),
        IN_SCRATCH(dead_worker_is_named),
        IN_SCRATCH(stall_in_an_open_batch_is_found),
        IN_SCRATCH(idle_time_between_batches_is_no_stall),
        IN_SCRATCH(starved_work_is_named),
        IN_SCRATCH(warm_up_is_only_a_note),
        IN_SCRATCH(healthy_runs_raise_no_alarm),
        IN_SCRATCH(charges_never_exceed_the_run),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
