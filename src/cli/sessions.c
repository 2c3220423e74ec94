#include <errno.h>
#include <libgen.h>

#include "cli/interruption.h"
#include "cli/messages.h"
#include "cli/session_printer.h"
#include "report/json.h"

struct listener {
    struct session_printer printer;
    struct lag_output rejects; /* without a stream if they are only counted */
    const struct lag_account *account;
    size_t errors_told;
    size_t doubts_told;
};

static void hear_session(void *context, const struct lag_session *session,
                         const struct lag_feed *feed)
{
    print_session(&((struct listener *)context)->printer, session, feed);
}

static void hear_reject(void *context, const char *reason, const struct lag_feed *feed,
                        struct lag_place place, struct lag_text line)
{
    struct lag_output *output = &((struct listener *)context)->rejects;

    lag_json_open(output, NULL, '{');
    lag_json_word(output, "reason", reason);
    lag_json_source(output, &(struct lag_source){feed->path, feed->member});
    lag_json_count(output, "line", place.line);
    lag_json_text(output, "text", line);
    lag_json_end_item(output);
}

static void hear_choice(void *context, const char *flags)
{
    LAG_AUTO_FREE char *warning = lag_format("chose %s", flags);

    print_warning(&((struct listener *)context)->printer, warning);
}

/* The end may be days away. They are told again then. */
static void tell_at_once(struct listener *listener)
{
    const struct lag_account *account = listener->account;

    for (; listener->doubts_told < account->doubts.count; listener->doubts_told++)
        print_warning(&listener->printer, account->doubts.items[listener->doubts_told]);
    for (; listener->errors_told < account->errors.count; listener->errors_told++)
        print_warning(&listener->printer, account->errors.items[listener->errors_told]->message);
}

static bool hear_round(void *context, const struct lag_session_progress *progress)
{
    struct listener *listener = context;
    struct session_printer *printer = &listener->printer;

    if (printer->settings->reading.following.is_on)
        tell_at_once(listener);
    print_round(printer, progress);
    lag_output_flush(&listener->rejects);
    return !was_interrupted() && !printer->output->error && !listener->rejects.error &&
           (!printer->lists || printer->left);
}

/* Rejects among the inputs would be read, rejected and written again without end. */
static bool is_among_inputs(const struct session *session, const char *path)
{
    LAG_AUTO_FREE char *copy = lag_duplicate(path);
    LAG_AUTO_FREE char *folder = realpath(dirname(copy), NULL);
    LAG_AUTO_FREE char *whole = realpath(path, NULL);
    bool is_followed = session->settings.reading.following.is_on;

    if (lag_path_excluded(path, &session->settings.reading.excludes))
        return false;
    lag_for_each (operand, &session->settings.operands) {
        LAG_AUTO_FREE char *input = realpath(*operand, NULL);
        const char *own = whole ?: (is_followed ? folder : NULL);

        if (input && own && strncmp(own, input, strlen(input)) == 0 &&
            (!own[strlen(input)] || own[strlen(input)] == '/'))
            return true;
    }
    return false;
}

static enum exit_status check_options(const struct session *session)
{
    const struct settings *settings = &session->settings;

    if (settings->dot && settings->json)
        return wrong_usage(&sessions_command, "give --dot or --json, not both");
    if ((settings->list || settings->trees) &&
        (settings->summary || settings->epochs || settings->dot))
        return wrong_usage(
            &sessions_command,
            "--list and --trees print sessions, and do not go with --summary, --epochs or --dot");
    if (settings->rejects_path && is_among_inputs(session, settings->rejects_path))
        return wrong_usage(&sessions_command,
                           "%s is among the inputs; give --rejects a file elsewhere",
                           settings->rejects_path);
    return EXIT_DONE;
}

static void close_rejects(struct session *session, struct lag_output *rejects)
{
    lag_output_deinit(rejects);
    if (rejects->stream && fclose(rejects->stream) != 0)
        rejects->error = rejects->error ?: errno;
    if (rejects->error)
        lag_push(
            &session->intake.account.errors,
            lag_error_from_errno(rejects->error, "write to it", session->settings.rejects_path));
}

static enum exit_status run(struct session *session)
{
    const char *rejects_path = session->settings.rejects_path;
    struct listener listener = {.account = &session->intake.account};
    struct lag_session_hooks hooks = {&listener, hear_session, rejects_path ? hear_reject : NULL,
                                      hear_choice, hear_round};

    if (check_options(session) != EXIT_DONE)
        return EXIT_WRONG_USAGE;
    listener.rejects.stream = rejects_path ? fopen(rejects_path, "ae") : NULL;
    listener.rejects.error = rejects_path && !listener.rejects.stream ? errno : 0;
    if (listener.rejects.error ||
        (session->intake.account.errors.count && !session->intake.files.list.count)) {
        close_rejects(session, &listener.rejects);
        return EXIT_BAD_INPUT;
    }

    catch_interruptions();
    session_printer_init(&listener.printer, session);

    struct lag_session_progress progress = lag_find_sessions(&session->intake, &hooks, NULL);
    if (progress.records || session->settings.reading.following.is_on)
        print_end(&listener.printer);
    session_printer_deinit(&listener.printer);
    close_rejects(session, &listener.rejects);
    return progress.records || was_interrupted() ? EXIT_DONE : explain_no_records(session);
}

static const char *parse_epoch(struct settings *settings, const char *value)
{
    settings->epochs = true;
    return parse_duration(value, &settings->epoch) || settings->epoch < LAG_MILLISECOND
               ? "a duration from 1ms, such as 1s"
               : NULL;
}

static bool always(const struct settings *settings)
{
    return true;
}

static const struct option options[] = {
    {"follow", 'f', NULL,
     "Keep reading as the files grow, rotate and appear, until Ctrl-C. On a terminal, show a live "
     "view.",
     .field = offsetof(struct settings, reading.following.is_on)},
    IDLE_OPTION,
    {"list", 0, NULL, "Print each session as it closes, as --json does.",
     .field = offsetof(struct settings, list)},
    {"trees", 0, NULL, "Print each session with its transactions.",
     .field = offsetof(struct settings, trees)},
    {"summary", 0, NULL, "Print only the totals, also with --json or --follow.",
     .field = offsetof(struct settings, summary)},
    {"epochs", 0, "DURATION",
     "Print the totals of each stretch of this length as it ends, and then of all.",
     .parse = parse_epoch},
    {"dot", 0, NULL, "Print the calls between services for Graphviz.",
     .field = offsetof(struct settings, dot)},
    {"transitive", 0, NULL, "Count a transaction as calling all below it, not only its children.",
     .field = offsetof(struct settings, transitive)},
    {"rejects", 0, "FILE", "Add the records that go into no session to this file, with the reason.",
     .field = offsetof(struct settings, rejects_path)},
    {0},
};

const struct command sessions_command = {
    .name = "sessions",
    .question = "What ran, and when?",
    .summary = "Rebuild sessions and their trees from a stream of records",
    .operands = "PATH...",
    .description =
        "Groups records by an id into sessions that a pause ends, though they arrive out of order, "
        "and builds trees from their transaction ids. It reads CSV, TSV, JSON Lines, logfmt or a "
        "--pattern, and guesses the fields unless they are named.",
    .example = "lagstitch sessions --follow --session sid --transaction txn --gap 5s logs/",
    .reads_input = true,
    .makes_sessions = true,
    .streams = always,
    .options = options,
    .run = run,
};
