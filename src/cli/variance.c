#include "analysis/variance.h"
#include "analysis/critical_path.h"
#include "cli/messages.h"
#include "pipeline/study.h"
#include "report/hypotheses.h"

enum {
    HYPOTHESES_FOR_PEOPLE = 6,
};

struct printer {
    struct session *session;
    const lag_sources *sources;
    size_t most;
    size_t found;
    size_t requests;
};

static bool print_run(void *context, const struct lag_run *run)
{
    struct printer *printer = context;
    struct lag_output *output = &printer->session->output;
    LAG_CLEANUP(lag_paths_deinit) struct lag_paths paths;
    LAG_CLEANUP(lag_hypotheses_deinit) lag_hypotheses hypotheses = {0};
    struct lag_places places = lag_places_of(printer->sources);

    lag_find_critical_paths(run, &paths);
    lag_find_request_types(&paths);
    lag_explain_variance(&paths, &hypotheses);
    printer->requests += paths.paths.count;

    lag_for_each (hypothesis, &hypotheses) {
        if (++printer->found > printer->most)
            continue;
        if (printer->session->settings.json)
            lag_write_hypothesis_json(output, &paths, hypothesis, printer->sources);
        else
            lag_write_hypothesis(output, &paths, hypothesis, &places);
    }
    return !output->error;
}

static enum exit_status run(struct session *session)
{
    LAG_CLEANUP(lag_study_deinit) struct lag_study study;

    lag_study_init(&study, &session->intake);
    end_progress();
    if (lag_study_is_empty(&study))
        return explain_no_records(session);

    struct printer printer = {session, &study.summary.sources,
                              most_items(&session->settings, HYPOTHESES_FOR_PEOPLE)};
    lag_study_each_run(&study, (struct lag_extras){0}, print_run, &printer);

    if (!printer.requests)
        tell(NOTHING_TIMED);
    else if (!printer.found)
        tell("no operation stands out in %s; critical-path --summary shows where their time goes",
             lag_say_amount(printer.requests, "request").text);
    else if (printer.found > printer.most && !session->settings.json)
        lag_put(&session->output, "%s more; --top N shows them.\n",
                lag_say_count(printer.found - printer.most).text);
    return EXIT_DONE;
}

const struct command variance_command = {
    .name = "variance",
    .question = "Why was it slow?",
    .summary = "Find the span that makes requests erratic, and the attribute behind it",
    .operands = "PATH...",
    .description = "Shares out the variance of each type of request among the operations on its "
                   "critical paths, and tests their attributes against the largest shares.",
    .example = "lagstitch variance traces.json",
    .reads_input = true,
    .infers_objects = true,
    .run = run,
};
