#include <unistd.h>

#include "cli/messages.h"
#include "pipeline/scan.h"
#include "report/records.h"

/* A summary is small and the logs may be the only copy, so only another summary is replaced. */
static bool would_destroy_log(const char *path)
{
    struct lag_file file;

    return lag_file_look_up(path, &file) && file.size && !lag_is_summary_file(&file);
}

static enum exit_status run(struct session *session)
{
    const struct settings *settings = &session->settings;

    if (!settings->output_path)
        return wrong_usage(&summarize_command, "summarize needs -o FILE");

    bool is_piped = strcmp(settings->output_path, LAG_STANDARD_INPUT) == 0;
    if (is_piped && isatty(STDOUT_FILENO))
        return wrong_usage(&summarize_command, "a summary is binary; send it to a file or a pipe");
    if (!is_piped && would_destroy_log(settings->output_path))
        return wrong_usage(&summarize_command,
                           "%s exists and is no summary; remove it first, or give -o another name",
                           settings->output_path);

    LAG_CLEANUP(lag_summary_deinit) struct lag_summary summary;

    lag_scan(&session->intake, &summary, NULL);
    end_progress();
    if (!summary.records)
        return explain_no_records(session);

    struct lag_error *error = lag_save_summary(&summary, settings->output_path);
    if (error) {
        lag_push(&session->intake.account.errors, error);
        return EXIT_BAD_INPUT;
    }

    if (is_piped)
        return EXIT_DONE;
    if (settings->json)
        lag_write_sources_json(&session->output, &summary.sources, most_items(settings, SIZE_MAX));
    else
        lag_write_sources(&session->output, &summary.sources, most_items(settings, SIZE_MAX));
    return EXIT_DONE;
}

static const struct option options[] = {
    {"output", 'o', "FILE", "Where to write the summary; - is standard output.",
     .field = offsetof(struct settings, output_path)},
    {0},
};

const struct command summarize_command = {
    .name = "summarize",
    .question = "How do I scan here and analyse there?",
    .summary = "Scan logs into a small file for the other commands",
    .operands = "PATH... -o FILE",
    .description = "Writes all that analysis needs of the logs to one file, and lists how each was "
                   "read. diagnose, objects, templates and "
                   "show take any number of such files, and give the same results as on the logs.",
    .example = "lagstitch summarize /var/log/app -o node1.summary",
    .reads_input = true,
    .options = options,
    .run = run,
};
