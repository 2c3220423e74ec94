/* However a workflow's logs are damaged, its run keeps the model's rules and has one diagnosis. */
#include <glob.h>

#include "support/harness.h"
#include "support/simulated_study.h"

enum {
    ROUNDS = 24,
    LINES_FOR_EACH_HARM = 25,
};

static void append_harmed(lag_buffer *into, struct lag_text line, uint64_t *seed)
{
    static const char *const insertions[] = {"9", "99999999", "-",    " ", "\"",
                                             "(", "\\",       "e308", ":"};
    size_t at = random_below(seed, (uint32_t)line.size + 1);

    switch (random_below(seed, 4)) {
    case 0:
        break;
    case 1:
        lag_append(into, lag_text_head(line, at));
        break;
    case 2:
        lag_append_format(into, "%.*s\n%.*s", LAG_TEXT_ARGS(line), LAG_TEXT_ARGS(line));
        break;
    default:
        lag_append(into, lag_text_head(line, at));
        lag_append_string(into, insertions[random_below(seed, LAG_COUNT_OF(insertions))]);
        lag_append(into, lag_text_skip(line, at));
    }
}

static void harm_file(const char *path, uint64_t *seed)
{
    LAG_AUTO_VECTOR lag_buffer harmed = {0};

    for (struct lag_text rest = lag_text_of(read_file(path)); rest.size;) {
        struct lag_text line = lag_text_split(&rest, '\n');

        if (random_below(seed, LINES_FOR_EACH_HARM))
            lag_append(&harmed, line);
        else
            append_harmed(&harmed, line, seed);
        lag_append_char(&harmed, '\n');
    }
    write_file(path, lag_buffer_text(&harmed));
}

static void harm_folder(const char *folder, uint64_t *seed)
{
    glob_t found;

    assert_int_equal(glob(until_test_ends(lag_format("%s/{*,traces/*}", folder)),
                          GLOB_BRACE | GLOB_MARK, NULL, &found),
                     0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        if (!lag_text_ends_with(lag_text_of(found.gl_pathv[i]), "/"))
            harm_file(found.gl_pathv[i], seed);
    }
    globfree(&found);
}

static void check_run(const struct lag_run *run)
{
    assert_int_equal(run->stated.count, run->spans.count);
    for (uint32_t span = 0; span < run->spans.count; span++) {
        lag_time sum = 0;

        assert_true(run->spans.parent[span] == LAG_NONE || run->spans.parent[span] < span);
        assert_true(run->spans.end[span] >= run->spans.start[span]);
        for (int phase = 0; phase < LAG_PHASE_COUNT; phase++)
            sum += run->stated.items[span].phases[phase];
        if (run->spans.kind[span] == LAG_SPAN_WORK)
            assert_int_equal(sum, lag_span_duration(run, span));
    }
}

static void damaged_logs_make_sound_runs(void **state)
{
    static const char *const folders[] = {"wq-run",  "few-threads", "lost-worker",
                                          "resumed", "api",         "no-module"};
    size_t runs = 0;

    for (uint64_t round = 0; round < ROUNDS; round++) {
        const char *folder = folders[round % LAG_COUNT_OF(folders)];
        uint64_t seed = round + 1;
        struct open_study opened;

        shell_ok("tar xf $ROOT/examples/wq-run.tar.gz; tar xf $ROOT/tests/data/workflows.tar.xz");
        harm_folder(folder, &seed);
        open_study(&opened, &folder, 1, (struct division){0});
        lag_for_each (run, &opened.study.stated)
            check_run(run);
        runs += opened.study.stated.count;

        const char *diagnosis = diagnosis_json(&opened.study);
        close_study(&opened);
        assert_string_equal(diagnose_paths(&folder, 1, (struct division){.threads = 3}), diagnosis);
    }
    assert_true(runs >= ROUNDS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(damaged_logs_make_sound_runs),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
