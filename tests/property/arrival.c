/* Sessions against a plain count, whatever the order of arrival, the files and the threads. */
#include "support/table.h"

enum {
    SEEDS = 5,
    RECORDS = 12000,
    IDS = 300,
    SPAN_MS = 60000,
    MOST_FILES = 5,
    FILLER = 200,
};

struct record {
    unsigned time;
    unsigned id;
    unsigned path; /* its decimal digits are the positions */
    unsigned arrival;
};

struct trial {
    uint64_t seed;
    unsigned gap;
    unsigned lateness;
    struct record records[RECORDS];
};

static int compare_by_id(const void *a, const void *b)
{
    const struct record *left = a;
    const struct record *right = b;

    return LAG_COMPARE(left->id, right->id) ?: LAG_COMPARE(left->time, right->time);
}

static int compare_by_arrival(const void *a, const void *b)
{
    return LAG_COMPARE(((const struct record *)a)->arrival, ((const struct record *)b)->arrival);
}

/* Times fall on a grid, so that pauses of exactly the gap and ties are common. */
static void invent(struct trial *trial, uint64_t seed)
{
    trial->seed = seed;
    trial->gap = 100 << random_below(&trial->seed, 6);
    trial->lateness = 100 * random_below(&trial->seed, 80);
    for (size_t i = 0; i < RECORDS; i++) {
        struct record *record = &trial->records[i];

        record->time = 100 * random_below(&trial->seed, SPAN_MS / 100);
        record->id = random_below(&trial->seed, 1 + random_below(&trial->seed, IDS));
        record->path = 1 + random_below(&trial->seed, 130);
    }
}

static size_t count_paths(const struct record *records, size_t count)
{
    bool seen[1000] = {0};
    size_t distinct = 0;

    for (size_t i = 0; i < count; i++) {
        distinct += !seen[records[i].path];
        seen[records[i].path] = true;
    }
    return distinct;
}

static const char *true_sessions(struct trial *trial)
{
    struct record *records = trial->records;
    lag_buffer lines = {0};

    qsort(records, RECORDS, sizeof(*records), compare_by_id);
    for (size_t first = 0, end = 1; first < RECORDS; first = end++) {
        while (end < RECORDS && records[end].id == records[first].id &&
               records[end].time - records[end - 1].time <= trial->gap)
            end++;
        lag_append_format(&lines, "s%u|%zu|%zu|%g\n", records[first].id, end - first,
                          count_paths(&records[first], end - first),
                          (records[end - 1].time - records[first].time) / 1000.0);
    }
    write_file("truth", lag_buffer_text(&lines));
    lag_vector_deinit(&lines);
    return shell_ok("sort truth");
}

static void append_row(lag_buffer *file, const struct record *record)
{
    lag_append_format(file, "%u\ts%u\t%u", record->time, record->id, record->path % 10);
    for (unsigned rest = record->path / 10; rest; rest /= 10)
        lag_append_format(file, "-%u", rest % 10);
    lag_append_format(file, "\tsvc%u\t%0*d\n", record->path, FILLER, 0);
}

/* The filler makes the files last for several rounds. */
static void deliver(struct trial *trial)
{
    lag_buffer files[MOST_FILES] = {0};
    unsigned count = 1 + random_below(&trial->seed, MOST_FILES);

    for (size_t i = 0; i < RECORDS; i++)
        trial->records[i].arrival =
            trial->records[i].time + 100 * random_below(&trial->seed, trial->lateness / 100 + 1);
    qsort(trial->records, RECORDS, sizeof(*trial->records), compare_by_arrival);
    for (size_t i = 0; i < RECORDS; i++)
        append_row(&files[random_below(&trial->seed, count)], &trial->records[i]);

    shell_ok("rm -rf in");
    for (unsigned i = 0; i < count; i++) {
        write_file(until_test_ends(lag_format("in/%u.tsv", i)), lag_buffer_text(&files[i]));
        lag_vector_deinit(&files[i]);
    }
}

static const char *run(const struct trial *trial, unsigned threads)
{
    struct result result =
        shell("lagstitch sessions --json --trees --time 1 --session 2 --transaction 3 --service 4 "
              "--time-unit ms --first-child 0 --gap %ums --lateness %ums --threads %u in | tee out",
              trial->gap, trial->lateness, threads);

    assert_string_equal(result.err, "");
    return result.out;
}

static const char *last_sessions(void)
{
    write_file("found",
               lag_text_of(table_of("session records transactions duration_s", "cat out")));
    return shell_ok("sort found");
}

static const char *last_output_without_places(void)
{
    return shell_ok("sed 's/\"file\":[^,]*,\"line\":[0-9]*//' out");
}

static void any_order_within_the_lateness_gives_the_true_sessions(void **state)
{
    static struct trial trial;

    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        invent(&trial, seed);

        const char *truth = true_sessions(&trial);
        deliver(&trial);
        run(&trial, 1);
        assert_true(strcmp(last_sessions(), truth) == 0);

        const char *first = last_output_without_places();
        deliver(&trial);
        assert_true(strcmp(run(&trial, 1), run(&trial, 3)) == 0);
        assert_true(strcmp(last_output_without_places(), first) == 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(any_order_within_the_lateness_gives_the_true_sessions),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
