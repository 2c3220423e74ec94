#include <unistd.h>

#include "cli/messages.h"
#include "pipeline/study.h"
#include "report/diagnosis.h"

enum {
    FINDINGS_FOR_PEOPLE = 6,
    /* Browsers hold no string of much more. */
    LARGEST_PAGE = 400 << 20,
};

static bool is_spent_pipe(const struct lag_files *files, const char *path)
{
    lag_for_each (file, &files->list) {
        if (file->spool >= 0 && strcmp(file->path, path) == 0)
            return strcmp(path, LAG_STANDARD_INPUT) != 0;
    }
    return false;
}

/* What another command needs in order to read the same input in the same way. */
static void list_arguments(const struct session *session, lag_patterns *arguments)
{
    bool options_ended = false;

    lag_for_each (argument, &session->settings.reading_arguments)
        lag_push(arguments, *argument);

    lag_for_each (path, &session->settings.operands) {
        if ((*path)[0] == '-' && (*path)[1] && !options_ended) {
            lag_push(arguments, "--");
            options_ended = true;
        }
        lag_push(arguments, is_spent_pipe(&session->intake.files, *path) ? "PATH" : *path);
    }
}

static bool read_baseline(const struct settings *settings, struct lag_baseline *ret)
{
    LAG_CLEANUP(lag_intake_deinit) struct lag_intake intake;
    LAG_CLEANUP(lag_study_deinit) struct lag_study study;
    struct lag_reading_options reading = settings->reading;

    /* The counters are those of the later input. */
    reading.metrics.count = 0;
    lag_intake_init(&intake, &reading, &settings->baseline, 1);
    lag_study_init(&study, &intake);
    lag_study_as_baseline(&study, ret);
    end_progress();

    if (!ret->profile.entries.count && !intake.account.errors.count)
        lag_push(&intake.account.errors,
                 lag_error_create("%s: it cannot be a baseline, since " NOTHING_TIMED,
                                  settings->baseline));
    return tell_account(&intake);
}

static bool passes_threshold(const struct settings *settings, const lag_findings *findings)
{
    lag_for_each (finding, findings) {
        bool is_over =
            finding->severity == LAG_SEVERITY_FAILURE ||
            (finding->severity == LAG_SEVERITY_PROBLEM && finding->lost > settings->threshold);

        if (settings->has_threshold && is_over)
            return true;
    }
    return false;
}

static bool is_page_piped(const struct settings *settings)
{
    return settings->page_path && strcmp(settings->page_path, LAG_STANDARD_INPUT) == 0;
}

static void save_page(struct session *session, const struct lag_study *study,
                      struct lag_diagnosis_view view)
{
    const struct settings *settings = &session->settings;
    struct lag_page_options options = settings->page;
    struct lag_diagnosis shown = *view.diagnosis;
    LAG_AUTO_VECTOR lag_buffer page = {0};

    shown.findings.count =
        LAG_MIN(shown.findings.count, settings->top ?: LAG_MOST_FINDINGS_IN_A_PAGE);
    view.diagnosis = &shown;
    options.budget = options.budget ?: LAG_DEFAULT_PAGE_BUDGET;
    lag_make_page(study, &view, &options, &page);

    struct lag_error *error =
        is_page_piped(settings)
            ? lag_write_all(STDOUT_FILENO, lag_buffer_text(&page), "standard output")
            : lag_replace_file(settings->page_path, lag_buffer_text(&page));
    if (error)
        lag_push(&session->intake.account.errors, error);
    else if (!is_page_piped(settings))
        tell("wrote the report to %s (%s)", settings->page_path,
             lag_say_size((double)page.count).text);
    if (!error && page.count > options.budget)
        tell("the findings alone need more than --max-html; --top N keeps fewer");
}

static void print(struct session *session, const struct lag_study *study,
                  struct lag_diagnosis *diagnosis)
{
    const struct settings *settings = &session->settings;
    size_t most = most_items(settings, FINDINGS_FOR_PEOPLE);
    LAG_AUTO_VECTOR lag_patterns arguments = {0};

    list_arguments(session, &arguments);

    struct lag_diagnosis_view view =
        lag_view_of(study, diagnosis, arguments.items, arguments.count);
    lag_study_quote(study, settings->page_path ? LAG_MAX(most, LAG_MOST_FINDINGS_IN_A_PAGE) : most,
                    diagnosis);

    struct lag_diagnosis shown = *diagnosis;
    struct lag_diagnosis_view printed = view;

    shown.findings.count = LAG_MIN(shown.findings.count, most);
    printed.diagnosis = &shown;
    if (settings->json && !is_page_piped(settings))
        lag_write_diagnosis_json(&session->output, &printed);
    else if (!is_page_piped(settings))
        lag_write_diagnosis(&session->output, &printed);

    lag_output_flush(&session->output);
    if (settings->page_path)
        save_page(session, study, view);
}

/* With its value forgotten, --html would take the first log for the name of the report. */
static bool would_destroy_input(const char *path)
{
    struct lag_file file;

    return lag_file_look_up(path, &file) && file.size &&
           !lag_text_listed(lag_text_after_last(lag_text_of(path), '.'), "html htm") &&
           !lag_is_page_file(&file);
}

static enum exit_status check_page_options(const struct settings *settings)
{
    const struct lag_page_options *page = &settings->page;

    if (!settings->page_path && (page->budget || page->keeps_secrets || page->redactions.count))
        return wrong_usage(
            &diagnose_command,
            "--redact, --keep-secrets and --max-html are for the report; give --html FILE too");
    if (settings->page_path && would_destroy_input(settings->page_path))
        return wrong_usage(
            &diagnose_command,
            "%s exists and is no report; remove it first, or give --html another name",
            settings->page_path);
    if (is_page_piped(settings) && isatty(STDOUT_FILENO))
        return wrong_usage(&diagnose_command,
                           "the report is for a browser; send it to a file or a pipe");
    return EXIT_DONE;
}

static enum exit_status run(struct session *session)
{
    const struct settings *settings = &session->settings;
    LAG_CLEANUP(lag_baseline_deinit) struct lag_baseline baseline = {0};

    if (check_page_options(settings) != EXIT_DONE)
        return EXIT_WRONG_USAGE;
    if (settings->baseline && !read_baseline(settings, &baseline))
        return EXIT_BAD_INPUT;

    LAG_CLEANUP(lag_study_deinit) struct lag_study study;
    LAG_CLEANUP(lag_diagnosis_deinit) struct lag_diagnosis diagnosis = {0};

    lag_study_init(&study, &session->intake);
    end_progress();
    if (lag_study_is_empty(&study) && !study.activities.list.count)
        return explain_no_records(session);
    lag_study_diagnose(&study, settings->baseline ? &baseline : NULL, &diagnosis);

    bool is_over = passes_threshold(settings, &diagnosis.findings);
    print(session, &study, &diagnosis);
    return is_over ? EXIT_OVER_THRESHOLD : EXIT_DONE;
}

static const char *parse_threshold(struct settings *settings, const char *value)
{
    settings->has_threshold = true;
    return parse_duration(value, &settings->threshold);
}

static const char *parse_redaction(struct settings *settings, const char *value)
{
    struct lag_regex *pattern;
    const char *expected = compile_pattern(settings, value, &pattern);

    if (!expected)
        lag_push(&settings->page.redactions, pattern);
    return expected;
}

static const char *parse_page_budget(struct settings *settings, const char *value)
{
    double size;

    if (!lag_parse_quantity(value, LAG_DIMENSION_SIZE, &size) || size < LAG_LEAST_PAGE_BUDGET ||
        size > LARGEST_PAGE)
        return "a size from 1MiB to 400MiB";
    settings->page.budget = (size_t)size;
    return NULL;
}

static const struct option options[] = {
    {"html", 0, "FILE", "Also write a report with a timeline, as one page that works offline.",
     .field = offsetof(struct settings, page_path)},
    {"max-html", 0, "SIZE", "Keep the report within this size (default 20MiB).",
     .parse = parse_page_budget},
    {"redact", 0, "REGEX",
     "Mask what matches in the report, besides passwords and tokens. May be repeated.",
     .parse = parse_redaction},
    {"keep-secrets", 0, NULL, "Leave passwords and tokens in the report.",
     .field = offsetof(struct settings, page.keeps_secrets)},
    {"baseline", 0, "PATH",
     "Report what got slower since this earlier input, and what is new or gone.",
     .field = offsetof(struct settings, baseline)},
    {"fail-over", 0, "DURATION",
     "Exit with 3 on a failure, or a problem that costs more than this.", .parse = parse_threshold},
    METRICS_OPTION,
    {0},
};

const struct command diagnose_command = {
    .name = "diagnose",
    .question = "Why was it slow?",
    .summary = "Rank what cost the time, and cite the lines",
    .operands = "PATH...",
    .description =
        "Works out the system's jobs, tasks and workers from its logs, compares each with its "
        "siblings, and ranks what it finds by "
        "wall time lost: failures first, then problems, then notes. In traces it finds erratic "
        "spans, calls in a row and errors. It needs no configuration.",
    .example = "lagstitch diagnose logs/",
    .reads_input = true,
    .infers_objects = true,
    .options = options,
    .run = run,
};
