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

static enum exit_status run(struct session *session)
{
    const struct settings *settings = &session->settings;
    LAG_CLEANUP(lag_study_deinit) struct lag_study study;
    LAG_CLEANUP(lag_diagnosis_deinit) struct lag_diagnosis diagnosis = {0};
    LAG_AUTO_VECTOR lag_patterns arguments = {0};

    lag_study_init(&study, &session->intake);
    end_progress();
    if (lag_study_is_empty(&study))
        return explain_no_records(session);

    list_arguments(session, &arguments);

    struct lag_diagnosis_view view = {
        .diagnosis = &diagnosis,
        .sources = &study.summary.sources,
        .records = study.summary.records,
        .finding_count =
            lag_study_diagnose(&study, most_items(settings, FINDINGS_FOR_PEOPLE), &diagnosis),
        .arguments = arguments.items,
        .argument_count = arguments.count,
    };

    if (settings->json)
        lag_write_diagnosis_json(&session->output, &view);
    else
        lag_write_diagnosis(&session->output, &view);
    return EXIT_DONE;
}

const struct command diagnose_command = {
    .name = "diagnose",
    .question = "Why was it slow?",
    .summary = "Rank what cost the time, and cite the lines",
    .operands = "PATH...",
    .description =
        "Works out the system's jobs, tasks and workers from its logs, compares each with its "
        "siblings, and ranks what it finds by "
        "wall time lost: failures first, then problems, then notes. It needs no configuration.",
    .example = "lagstitch diagnose logs/",
    .reads_input = true,
    .infers_objects = true,
    .run = run,
};
