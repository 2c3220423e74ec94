/* What an event log adds to the diagnosis of its run. */
#include "base/buffer.h"
#include "base/map.h"
#include "findings/advice.h"
#include "findings/detector.h"

static void append_resource(lag_buffer *text, const struct lag_work *work, uint32_t span)
{
    uint32_t resource = work->resource_of[span];

    if (resource == LAG_NONE)
        return;
    lag_append_format(text, " on %s", work->run->spans.name[resource]);
    if (work->resource_of[resource] != LAG_NONE)
        lag_append_format(text, " (%s)", work->run->spans.name[work->resource_of[resource]]);
}

struct lag_evidence lag_stated_evidence(const struct lag_work *work, uint32_t span)
{
    const struct lag_run *run = work->run;
    const char *more = run->spans.aliases[span] ?: run->stated.items[span].description;
    lag_buffer text = {0};

    lag_append_string(&text, run->spans.name[span]);
    if (more)
        lag_append_format(&text, " (%s)", more);
    lag_append_format(&text, " %s %s",
                      run->spans.outcome[span] == LAG_OUTCOME_FAILED ? "failed after" : "ran for",
                      lag_say_duration(lag_span_duration(run, span)).text);
    append_resource(&text, work, span);
    return (struct lag_evidence){lag_span_place(run, span), lag_buffer_take(&text)};
}

/* The line of the text logs comes right after the first of the event log. */
static void cite_echo(struct lag_finding *finding, size_t at, struct lag_place echo)
{
    size_t known = 0;

    while (known < finding->evidence.count &&
           lag_place_compare(finding->evidence.items[known].place, echo) != 0)
        known++;
    if (!echo.line || known < finding->evidence.count)
        return;

    lag_push(&finding->evidence, (struct lag_evidence){0});

    struct lag_evidence *slot = &finding->evidence.items[at + 1];
    memmove(slot + 1, slot, (finding->evidence.count - at - 2) * sizeof(*slot));
    *slot = (struct lag_evidence){echo};
}

/* A line of an event log is too long to quote. A start says nothing that its end does not. */
static void word_evidence(const struct lag_work *work, const struct lag_map *span_at,
                          struct lag_finding *finding)
{
    LAG_AUTO_MAP struct lag_map cited = {0};
    uint32_t first_span = LAG_NONE;
    size_t first_at = 0;
    size_t kept = 0;

    lag_for_each (evidence, &finding->evidence) {
        uint32_t span =
            lag_map_get(span_at, lag_pair(evidence->place.source, evidence->place.line));

        if (span != LAG_NONE && lag_map_tally(&cited, span) > 1)
            continue;
        if (span != LAG_NONE && first_span == LAG_NONE) {
            first_span = span;
            first_at = kept;
        }
        evidence->text = span == LAG_NONE ? evidence->text : lag_stated_evidence(work, span).text;
        finding->evidence.items[kept++] = *evidence;
    }
    finding->evidence.count = kept;
    if (first_span != LAG_NONE)
        cite_echo(finding, first_at, work->run->stated.items[first_span].echo);
}

static void price(struct lag_finding *finding, const lag_fixes *fixes)
{
    lag_for_each (fix, fixes) {
        if (!finding->saved && finding->subject && fix->subject &&
            strcmp(finding->subject, fix->subject) == 0) {
            finding->saved = fix->saved;
            lag_explain(finding, "A fix would save %s.", lag_say_duration(fix->saved).text);
        }
    }
}

void lag_complete_stated_diagnosis(const struct lag_work *work, struct lag_diagnosis *diagnosis)
{
    const struct lag_run *run = work->run;
    LAG_CLEANUP(lag_schedule_deinit) struct lag_schedule schedule;
    LAG_AUTO_MAP struct lag_map span_at = {0};
    lag_time length = LAG_MAX(run->end - run->start, 1);

    lag_schedule_init(&schedule, work);
    lag_advise_on_schedule(&schedule, &diagnosis->fixes);
    diagnosis->replay_error =
        (double)(lag_replay(&schedule, lag_as_it_was(&schedule)) - length) / (double)length;

    for (uint32_t span = 0; span < run->spans.count; span++) {
        lag_map_at(&span_at,
                   lag_pair(run->spans.opening[span].source, run->spans.opening[span].line), span);
        lag_map_at(&span_at,
                   lag_pair(run->spans.closing[span].source, run->spans.closing[span].line), span);
    }
    lag_for_each (finding, &diagnosis->findings) {
        word_evidence(work, &span_at, finding);
        price(finding, &diagnosis->fixes);
    }
}
