#include "cli/command.h"
#include "custody/monitor/monitor.h"

static const char *parse_logs(struct settings *settings, const char *value)
{
    lag_push(&settings->capture.logs, value);
    return NULL;
}

static enum exit_status run(struct session *session)
{
    struct settings *settings = &session->settings;

    settings->capture.json = settings->json;
    lag_push(&settings->operands, NULL);
    return (enum exit_status)lag_capture(&settings->capture, settings->operands.items);
}

#define LIST(name, member, value_name, help) {name, 0, value_name, help, .parse = parse_##member},
#define SINGLE(name, member, value_name, help) \
    {name, 0, value_name, help, .field = offsetof(struct settings, capture.member)},

static const struct option options[] = {
    LAG_CAPTURE_OPTIONS(LIST, SINGLE) /* the same as those of lagstitch-capture */
    {0},
};

const struct command capture_command = {
    .name = "capture",
    .question = ABOUT_SERVERS,
    .summary = "Run a command, and keep its logs beyond its sandbox",
    .operands = LAG_CAPTURE_OPERANDS,
    .description = LAG_CAPTURE_DESCRIPTION
    " Its exit status and signals pass through, and it runs even if nothing can be kept. "
    "lagstitch-capture is the same as a small static program that can travel with a task.",
    .example = "lagstitch capture --log task.log --stderr -- ./render scene.pov",
    .leading_operands = 1,
    .takes_more_operands = true,
    .options = options,
    .run = run,
};
