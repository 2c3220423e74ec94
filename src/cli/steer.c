#include "analysis/steering/steering.h"
#include "cli/messages.h"
#include "pipeline/study.h"
#include "report/steering.h"

#define ORDERS "hierarchical flat random"

enum {
    LEADS_FOR_PEOPLE = 6,
    LARGEST_COUNT = 1000 * 1000,
};

static void warn_of_the_skeleton(const struct lag_steering *steering)
{
    double rate = steering->rounds.items[0].rate;

    if (!lag_count_switchable(&steering->space))
        tell("all these spans are roots or calls, so none can be switched off; variance says where "
             "they vary");
    else if (steering->rules.most_rate > 0 && rate > steering->rules.most_rate)
        tell("the skeleton alone makes %.0f spans a second, which is over --max-rate", rate);
}

static enum exit_status run(struct session *session)
{
    const struct settings *settings = &session->settings;
    LAG_CLEANUP(lag_steering_deinit) struct lag_steering steering = {settings->steering};

    if (!settings->replays)
        return wrong_usage(&steer_command, "steer needs --replay, as it works on recordings only");

    LAG_CLEANUP(lag_study_deinit) struct lag_study study;
    lag_study_init(&study, &session->intake);
    end_progress();
    if (lag_study_is_empty(&study))
        return explain_no_records(session);
    if (!study.traces.traced.count) {
        tell("there are no traces here; give a recording in OTLP, Jaeger or Zipkin, made with all "
             "spans on");
        return EXIT_BAD_INPUT;
    }

    steering.rules.budget = steering.rules.budget ?: LAG_DEFAULT_STEERING_BUDGET;
    lag_replay_steering(&study.traces, settings->batch ?: LAG_DEFAULT_REPLAY_BATCH, &steering);
    (settings->json ? lag_write_steering_json
                    : lag_write_steering)(&session->output, &steering, &study.summary.sources,
                                          most_items(settings, LEADS_FOR_PEOPLE));
    warn_of_the_skeleton(&steering);
    return EXIT_DONE;
}

static const char *parse_order(struct settings *settings, const char *value)
{
    int position = position_in(lag_text_of(value), ORDERS);

    settings->steering.order = (enum lag_search_order)position;
    return position < 0 ? "hierarchical, flat or random" : NULL;
}

static const char *parse_whole(const char *value, size_t *ret)
{
    return parse_count(value, 1, LARGEST_COUNT, ret) ? NULL : "a whole number from 1 to 1000000";
}

static const char *parse_budget(struct settings *settings, const char *value)
{
    return parse_whole(value, &settings->steering.budget);
}

static const char *parse_most_on(struct settings *settings, const char *value)
{
    return parse_whole(value, &settings->steering.most_on);
}

static const char *parse_rate(struct settings *settings, const char *value)
{
    size_t rate = 0;
    bool is_good = parse_count(value, 1, SIZE_MAX, &rate);

    settings->steering.most_rate = (double)rate;
    return is_good ? NULL : "a whole number from 1";
}

static const char *parse_batch(struct settings *settings, const char *value)
{
    return parse_count(value, LAG_LEAST_REQUESTS_FOR_VARIANCE, LARGEST_COUNT, &settings->batch)
               ? NULL
               : "a whole number from 30 to 1000000";
}

static const struct option options[] = {
    {"replay", 0, NULL, "Search in a fully traced recording, with spans hidden.",
     .field = offsetof(struct settings, replays)},
    {"search", 0, "ORDER",
     "Which spans to try next: hierarchical (the default), flat, or for comparison random.", ORDERS,
     .parse = parse_order},
    {"budget", 0, "N", "Switch on at most so many spans in one decision (default 3).",
     .parse = parse_budget},
    {"max-on", 0, "N", "Have at most so many on besides the skeleton (default: 5% of all, or 12).",
     .parse = parse_most_on},
    {"max-rate", 0, "N",
     "Switch on nothing that would make more than so many spans a second in all.",
     .parse = parse_rate},
    {"batch", 0, "N", "Decide after so many requests of each type (default 100).",
     .parse = parse_batch},
    {0},
};

const struct command steer_command = {
    .name = "steer",
    .question = "Why was it slow?",
    .summary = "Find the few spans that are worth recording",
    .operands = "--replay PATH...",
    .description = "Starts from the roots and calls of a recording, sees where the variance lies, "
                   "switches on a few spans there, "
                   "and repeats. It prints the hypotheses with their verdicts, the spans to keep, "
                   "and the volume that saves.",
    .example = "lagstitch steer --replay traces.json",
    .reads_input = true,
    .infers_objects = true,
    .options = options,
    .run = run,
};
