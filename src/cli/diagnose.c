#include "cli/messages.h"
#include "pipeline/study.h"
#include "report/diagnosis.h"

enum {
    FINDINGS_FOR_PEOPLE = 6,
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
        if (settings->has_threshold && finding->severity != LAG_SEVERITY_NOTE &&
            finding->lost > settings->threshold)
            return true;
    }
    return false;
}

static void print(struct session *session, const struct lag_study *study,
                  struct lag_diagnosis *diagnosis)
{
    LAG_AUTO_VECTOR lag_patterns arguments = {0};

    list_arguments(session, &arguments);

    struct lag_diagnosis_view view = {
        .diagnosis = diagnosis,
        .sources = &study->summary.sources,
        .records = study->summary.records,
        .finding_count = diagnosis->findings.count,
        .arguments = arguments.items,
        .argument_count = arguments.count,
    };

    lag_study_quote(study, most_items(&session->settings, FINDINGS_FOR_PEOPLE), diagnosis);
    if (session->settings.json)
        lag_write_diagnosis_json(&session->output, &view);
    else
        lag_write_diagnosis(&session->output, &view);
}

static enum exit_status run(struct session *session)
{
    const struct settings *settings = &session->settings;
    LAG_CLEANUP(lag_baseline_deinit) struct lag_baseline baseline = {0};

    if (settings->baseline && !read_baseline(settings, &baseline))
        return EXIT_BAD_INPUT;

    LAG_CLEANUP(lag_study_deinit) struct lag_study study;
    LAG_CLEANUP(lag_diagnosis_deinit) struct lag_diagnosis diagnosis = {0};

    lag_study_init(&study, &session->intake);
    end_progress();
    if (lag_study_is_empty(&study))
        return explain_no_records(session);
    lag_study_diagnose(&study, settings->baseline ? &baseline : NULL, &diagnosis);

    bool is_over = passes_threshold(settings, &diagnosis.findings);
    print(session, &study, &diagnosis);
    return is_over ? EXIT_OVER_THRESHOLD : EXIT_DONE;
}

static const char *parse_threshold(struct settings *settings, const char *value)
{
    double duration;

    if (!lag_parse_quantity(value, LAG_DIMENSION_DURATION, &duration) || duration < 0 ||
        duration > (double)LAG_END_OF_TIME / 2)
        return "a duration, such as 250ms";
    settings->threshold = (lag_time)duration;
    settings->has_threshold = true;
    return NULL;
}

static const struct option options[] = {
    {"baseline", 0, "PATH",
     "Report what got slower since this earlier input, and what is new or gone.",
     .field = offsetof(struct settings, baseline)},
    {"fail-over", 0, "DURATION", "Exit with 3 if an alarm costs more than this.",
     .parse = parse_threshold},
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
