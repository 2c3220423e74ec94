/* Wherever the reading of a workflow's log stops and resumes, it ends as one reading does. */
#include <endian.h>

#include "base/hash.h"
#include "formats/text_log.h"
#include "formats/workflow/checkpoint.h"
#include "pipeline/log_properties.h"
#include "support/harness.h"

enum {
    CUTS = 6,
    DAMAGES = 150,
    LONGEST_LOG_TO_DAMAGE = 64 * 1024,
    SOURCE = 7,
    TYPE_COUNT = LAG_WORKFLOW_LTRACE + 1,
};

struct sample {
    const char *path;
    struct lag_text text;
};

typedef LAG_VECTOR(struct sample) samples;

struct opened {
    struct lag_stream stream;
    struct lag_text text;
    size_t at;
    size_t bytes_read;
    struct lag_window window;
    struct lag_file file;
    struct lag_content content;
};

static struct lag_error *read_text(struct lag_stream *stream, char *into, size_t room, size_t *ret)
{
    struct opened *opened = (struct opened *)stream;
    struct lag_text rest = lag_text_skip(opened->text, LAG_MIN(opened->at, opened->text.size));

    *ret = LAG_MIN(room, rest.size);
    memcpy(into, rest.data, *ret);
    opened->at += *ret;
    opened->bytes_read += *ret;
    return NULL;
}

static void seek_text(struct lag_stream *stream, uint64_t offset)
{
    ((struct opened *)stream)->at = offset;
}

static void open_sample(struct opened *ret, struct sample sample, bool can_seek)
{
    *ret = (struct opened){{read_text, can_seek ? seek_text : NULL}, sample.text};
    lag_window_init(&ret->window, &ret->stream);
    ret->file.path = (char *)sample.path;
    ret->content = (struct lag_content){&ret->file, .window = &ret->window};
}

static struct sample head_of(struct sample sample, size_t size)
{
    return (struct sample){sample.path, lag_text_head(sample.text, size)};
}

static enum lag_workflow_type type_of(struct sample sample)
{
    struct opened opened;

    open_sample(&opened, sample, true);
    enum lag_workflow_type type = lag_workflow_type_of(&opened.content);
    lag_window_deinit(&opened.window);
    return type;
}

static struct lag_workflow_log *read_whole(struct sample sample)
{
    struct opened opened;

    open_sample(&opened, sample, true);
    struct lag_workflow_log *log = lag_read_workflow_log(&opened.content, (struct lag_clock){0},
                                                         LAG_DEFAULT_RECORD_LIMIT, SOURCE);
    lag_window_deinit(&opened.window);
    return log;
}

static uint64_t advance_opened(struct opened *opened, bool is_complete, lag_buffer *checkpoint)
{
    lag_buffer next = {0};
    uint64_t bytes =
        lag_advance_checkpoint(&opened->content, (struct lag_clock){0}, LAG_DEFAULT_RECORD_LIMIT,
                               lag_buffer_text(checkpoint), is_complete, &next);

    lag_window_deinit(&opened->window);
    free(checkpoint->items);
    *checkpoint = next;
    return bytes;
}

static uint64_t advance(struct sample sample, bool is_complete, lag_buffer *checkpoint)
{
    struct opened opened;

    open_sample(&opened, sample, true);
    return advance_opened(&opened, is_complete, checkpoint);
}

static samples recorded_logs(void)
{
    struct lag_text paths =
        lag_text_of(shell_ok("for archive in examples/wq-run.tar.gz examples/vine-sample.tar.gz "
                             "tests/data/workflows.tar.xz; do tar xf $ROOT/$archive; done; "
                             "find * -type f | LC_ALL=C sort"));
    samples found = {0};

    while (paths.size) {
        struct lag_text line = lag_text_split(&paths, '\n');
        const char *path = until_test_ends(lag_format("%.*s", LAG_TEXT_ARGS(line)));
        struct sample sample = {path, lag_text_of(read_file(path))};

        if (type_of(sample))
            lag_push(&found, sample);
    }
    return found;
}

static void describe_run(const struct lag_run *run, lag_buffer *into)
{
    for (uint32_t span = 0; span < run->spans.count; span++)
        lag_append_format(into, "%lld %lld %d\n", (long long)run->spans.start[span],
                          (long long)run->spans.end[span], run->spans.outcome[span]);
    lag_for_each (trait, &run->traits)
        lag_append_format(into, "%u %d %s %s %u %d %d\n", trait->span, trait->kind,
                          trait->name ?: "-", trait->value ?: "-", trait->place.line,
                          trait->is_guessed, trait->is_beside_secrets);
    lag_for_each (mark, &run->marks)
        lag_append_format(into, "%u %u %u %llu\n", mark->span, mark->place.source, mark->place.line,
                          (unsigned long long)mark->place.offset);
}

/* The properties of the logs, and the runs that they make together. To be freed. */
static char *describe(const lag_workflow_logs *logs, struct lag_masker *masker)
{
    LAG_CLEANUP(lag_workflows_deinit) lag_workflows workflows = {0};
    lag_buffer text = {0};

    lag_for_each (log, logs) {
        LAG_AUTO_FREE char *json = lag_log_properties(*log, (struct lag_log_context){0}, masker);

        lag_append_format(&text, "%s %u %s\n", (*log)->path, (*log)->first_damaged_line, json);
    }
    lag_gather_workflows(logs, &workflows);
    lag_for_each (workflow, &workflows) {
        struct lag_run run;

        if (!workflow->whole.attempts.count)
            continue;
        lag_state_workflow(workflow, masker, &run);
        describe_run(&run, &text);
        lag_run_deinit(&run);
    }
    return lag_buffer_take(&text);
}

/* Frees the logs. */
static void assert_same_logs(lag_workflow_logs *left, lag_workflow_logs *right)
{
    LAG_CLEANUP(lag_masker_deinit) struct lag_masker masker;

    lag_masker_init(&masker, true, &(lag_regexes){0});
    LAG_AUTO_FREE char *expected = describe(left, &masker);
    LAG_AUTO_FREE char *found = describe(right, &masker);
    assert_true(strcmp(expected, found) == 0);
    lag_workflow_logs_deinit(left);
    lag_workflow_logs_deinit(right);
}

static void assert_as_in_one_reading(struct sample sample, const lag_buffer *checkpoint)
{
    LAG_AUTO_VECTOR lag_buffer expected = {0};

    assert_int_equal(advance(sample, true, &expected), sample.text.size);
    if (!lag_text_equal(lag_buffer_text(&expected), lag_buffer_text(checkpoint)))
        fail_msg("%s has another checkpoint when it is resumed", sample.path);
}

static size_t through_last_newline(struct lag_text text)
{
    return text.size - lag_text_after_last(text, '\n').size;
}

/* The head of a log may be too short to tell its type. */
static void read_in_steps(struct sample sample, uint32_t longest_step, uint64_t *seed,
                          lag_buffer *checkpoint)
{
    enum lag_workflow_type type = type_of(sample);
    uint64_t bytes = 0;

    for (size_t size = 0; size < sample.text.size; size += 1 + random_below(seed, longest_step)) {
        struct sample head = head_of(sample, size);
        struct opened opened;

        if (type_of(head) != type)
            continue;
        open_sample(&opened, head, random_below(seed, 2));
        bytes += advance_opened(&opened, false, checkpoint);
        assert_int_equal(bytes, through_last_newline(head.text));
    }
    assert_int_equal(bytes + advance(sample, true, checkpoint), sample.text.size);
    assert_as_in_one_reading(sample, checkpoint);
}

static void resuming_ends_as_one_reading_does(void **state)
{
    LAG_AUTO_VECTOR samples logs = recorded_logs();
    lag_workflow_logs whole = {0};
    lag_workflow_logs resumed = {0};
    bool has_type[TYPE_COUNT] = {0};
    uint64_t seed = 1;

    lag_for_each (sample, &logs) {
        LAG_AUTO_VECTOR lag_buffer checkpoint = {0};
        enum lag_workflow_type type = type_of(*sample);
        uint32_t cuts = lag_is_call_trace(type) ? CUTS : CUTS * CUTS;

        read_in_steps(*sample, 2 * (uint32_t)sample->text.size / cuts + 1, &seed, &checkpoint);
        lag_push(&whole, read_whole(*sample));
        lag_push(&resumed, lag_open_checkpoint(lag_buffer_text(&checkpoint), sample->path, SOURCE));
        assert_non_null(lag_last(&resumed));
        has_type[type] = true;
    }
    assert_same_logs(&whole, &resumed);
    for (int type = LAG_WORKFLOW_NONE + 1; type < TYPE_COUNT; type++)
        assert_true(has_type[type]);
}

#define WRITTEN(path, literal)           \
    {                                    \
        path,                            \
        {                                \
            literal, sizeof(literal) - 1 \
        }                                \
    }
#define BY_WORKER "2026/12/25 09:08:30.00 work_queue_worker[9]wq: "

static void what_spans_lines_survives_a_stop_at_any_byte(void **state)
{
    static const struct sample written[] = {
        WRITTEN("flow.mf", "CATEGORY=\"a\"\nx: y\n\tmake \\\n\n  x\r\n\nz \\\n w: x\n\tmake z \\"),
        WRITTEN("ltrace", "7 getenv(\"memory\") = \"1\"\n7 SYS_brk(0) = -12\n"
                          "7 fopen(\"in\", \"r\" <unfinished ...>\n8 SYS_open(\"in\", 0) = -13\n"
                          "7 <... fopen resumed> ) = 0\n7 getenv(\"memory\") = \"2\"\n\n"
                          "7 write(2, \"no \", 3) = 3\n\0\0"
                          "7 write(2, \"way\", 3) = 3\n7 SYS_brk(0) = -12\n\0\0"),
        WRITTEN("worker", BY_WORKER "task 1 (pid 5) exited normally with exit code 1\n" BY_WORKER
                                    "task 2 (pid 6) exited normally with exit code 0\n \n"),
    };
    uint64_t seed = 1;

    for (const struct sample *sample = written; sample < written + LAG_COUNT_OF(written);
         sample++) {
        LAG_AUTO_VECTOR lag_buffer checkpoint = {0};
        lag_workflow_logs whole = {0};
        lag_workflow_logs resumed = {0};

        assert_true(type_of(*sample));
        read_in_steps(*sample, 1, &seed, &checkpoint);
        lag_push(&whole, read_whole(*sample));
        lag_push(&resumed, lag_open_checkpoint(lag_buffer_text(&checkpoint), sample->path, SOURCE));
        assert_same_logs(&whole, &resumed);
    }
}

static struct sample from_example(const char *path)
{
    shell_ok("tar xf $ROOT/examples/wq-run.tar.gz %s", path);
    return (struct sample){path, lag_text_of(read_file(path))};
}

static void earlier_bytes_are_not_read_again(void **state)
{
    struct sample log = from_example("wq-run/manager.debug");
    LAG_AUTO_VECTOR lag_buffer checkpoint = {0};
    uint64_t passed = advance(head_of(log, log.text.size - 1000), false, &checkpoint);
    struct opened opened;

    open_sample(&opened, log, true);
    opened.bytes_read = 0;
    assert_int_equal(advance_opened(&opened, false, &checkpoint), log.text.size - passed);
    assert_in_range(opened.bytes_read, 1, log.text.size - passed + 1);
    assert_int_equal(advance(log, true, &checkpoint), 0);
    assert_as_in_one_reading(log, &checkpoint);
}

static void assert_starts_again(struct sample sample, lag_buffer *checkpoint)
{
    assert_int_equal(advance(sample, true, checkpoint), sample.text.size);
    assert_as_in_one_reading(sample, checkpoint);
}

static void seal_again(lag_buffer *checkpoint)
{
    size_t size = checkpoint->count - sizeof(uint32_t);
    uint32_t seal = htole32((uint32_t)lag_hash((struct lag_text){checkpoint->items, size}));

    memcpy(checkpoint->items + size, &seal, sizeof(seal));
}

static void a_checkpoint_that_does_not_fit_is_dropped(void **state)
{
    struct sample log = from_example("wq-run/manager.debug");
    struct sample half = head_of(log, through_last_newline(lag_text_head(log.text, 600000)) + 9);
    LAG_AUTO_VECTOR lag_buffer checkpoint = {0};

    advance(from_example("wq-run/flow.makeflowlog"), true, &checkpoint);
    assert_starts_again(log, &checkpoint);  /* another type */
    assert_starts_again(half, &checkpoint); /* cut short */
    assert_starts_again(log, &checkpoint);  /* grown from the middle of a line */

    checkpoint.items[checkpoint.count / 2] ^= 1;
    assert_null(lag_open_checkpoint(lag_buffer_text(&checkpoint), log.path, 0));
    assert_starts_again(log, &checkpoint);

    checkpoint.items[0] = LAG_CHECKPOINT_VERSION + 1;
    seal_again(&checkpoint);
    assert_null(lag_open_checkpoint(lag_buffer_text(&checkpoint), log.path, 0));
    assert_starts_again(log, &checkpoint);
    assert_null(lag_open_checkpoint(lag_text_of(""), log.path, 0));
}

/* The seal is made good, as a faulty server would make it. */
static void damage(lag_buffer *checkpoint, uint64_t *seed)
{
    static const char telling[] = {0, 0, 1, 2, 3, 0x7f, (char)0x80, (char)0xff};

    for (uint32_t count = 1 + random_below(seed, 2); count; count--) {
        char *byte = &checkpoint->items[random_below(seed, (uint32_t)checkpoint->count)];

        if (random_below(seed, 2))
            *byte = telling[random_below(seed, sizeof(telling))];
        else
            *byte = (char)(*byte ^ 1 << random_below(seed, 7));
    }
    seal_again(checkpoint);
}

/* Returns whether it opened. It is used alone, beside a sound log, and to read on from. */
static bool use_damaged(struct sample sample, struct sample neighbour, lag_buffer *checkpoint,
                        struct lag_masker *masker)
{
    LAG_CLEANUP(lag_workflow_logs_deinit) lag_workflow_logs logs = {0};
    struct lag_workflow_log *log = lag_open_checkpoint(lag_buffer_text(checkpoint), sample.path, 0);

    if (!log)
        return false;
    lag_push(&logs, log);
    free(describe(&logs, masker));
    lag_push(&logs, read_whole(neighbour));
    free(describe(&logs, masker));
    advance(sample, true, checkpoint);
    return true;
}

static void damaged_checkpoints_are_refused_or_harmless(void **state)
{
    static const char *const paths[] = {
        "wq-run/flow.wqlog.tr",
        "wq-run/manager.debug",
        "wq-run/flow.makeflowlog",
        "wq-run/flow.mf",
        "wq-run/makeflow.console",
        "wq-run/worker1.debug",
        "wq-run/traces/render-00.21660.strace",
        "wq-run/traces/render-02.21645.ltrace",
    };
    struct sample neighbour = head_of(from_example(paths[0]), LONGEST_LOG_TO_DAMAGE);
    LAG_CLEANUP(lag_masker_deinit) struct lag_masker masker;
    uint64_t seed = 1;

    lag_masker_init(&masker, true, &(lag_regexes){0});
    for (size_t i = 0; i < LAG_COUNT_OF(paths); i++) {
        struct sample sample = head_of(from_example(paths[i]), LONGEST_LOG_TO_DAMAGE);
        LAG_AUTO_VECTOR lag_buffer sound = {0};
        size_t opened = 0;

        advance(head_of(sample, sample.text.size * 3 / 4), false, &sound);
        for (int round = 0; round < DAMAGES; round++) {
            LAG_AUTO_VECTOR lag_buffer checkpoint = {0};

            lag_append(&checkpoint, lag_buffer_text(&sound));
            damage(&checkpoint, &seed);
            opened += use_damaged(sample, neighbour, &checkpoint, &masker);
        }
        assert_in_range(opened, 1, DAMAGES - 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(resuming_ends_as_one_reading_does),
        IN_SCRATCH(what_spans_lines_survives_a_stop_at_any_byte),
        IN_SCRATCH(earlier_bytes_are_not_read_again),
        IN_SCRATCH(a_checkpoint_that_does_not_fit_is_dropped),
        IN_SCRATCH(damaged_checkpoints_are_refused_or_harmless),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
