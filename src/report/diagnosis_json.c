#include "report/diagnosis.h"

#include <math.h>

#include "report/json.h"
#include "report/predictions.h"
#include "report/program.h"

static void write_evidence(struct lag_output *output, const struct lag_diagnosis_view *view,
                           const struct lag_evidence *evidence)
{
    const struct lag_placed_record *record = lag_record_at(view->requests, evidence->place);

    lag_json_place(output, view->sources, evidence->place);
    if (record)
        lag_json_site(output, view->requests->program, record->site);
    lag_json_span_ids(output, evidence->trace, evidence->span_id);
    lag_json_string(output, "text", evidence->text);
}

static void write_breakdown(struct lag_output *output, const struct lag_breakdown *parts)
{
    if (!parts->total) {
        lag_json_string(output, "breakdown", NULL);
        return;
    }

    lag_json_open(output, "breakdown", '{');
    lag_json_seconds(output, "before_work_s", parts->before_work);
    lag_json_seconds(output, "working_s", parts->working);
    lag_json_seconds(output, "between_work_s", parts->between_work);
    lag_json_seconds(output, "after_work_s", parts->after_work);
    lag_json_close(output, '}');
}

static void write_types(struct lag_output *output, const struct lag_diagnosis *diagnosis)
{
    lag_json_open(output, "types", '[');
    lag_for_each (type, &diagnosis->types) {
        lag_json_open(output, NULL, '{');
        lag_json_string(output, "type", type->name);
        lag_json_word(output, "kind", lag_span_kind_name(type->kind));
        lag_json_count(output, "count", type->count);
        lag_json_close(output, '}');
    }
    lag_json_close(output, ']');
}

static void write_verdicts(struct lag_output *output, const struct lag_diagnosis *diagnosis)
{
    lag_json_open(output, "verdicts", '[');
    lag_for_each (verdict, &diagnosis->verdicts) {
        lag_json_open(output, NULL, '{');
        lag_json_string(output, "run", verdict->run);
        lag_json_string(output, "text", verdict->text);
        lag_json_word(output, "of", verdict->noun);
        lag_json_count(output, "done", verdict->done);
        lag_json_count(output, "failed", verdict->failed);
        lag_json_count(output, "unfinished", verdict->unfinished);
        lag_json_count(output, "never_ran", verdict->never_ran);
        lag_json_string(output, "coverage", verdict->coverage);
        lag_json_close(output, '}');
    }
    lag_json_close(output, ']');
}

static void write_summary(struct lag_output *output, const struct lag_diagnosis_view *view)
{
    const struct lag_diagnosis *diagnosis = view->diagnosis;

    lag_json_open(output, NULL, '{');
    lag_json_word(output, "kind", "summary");
    lag_json_count(output, "files", view->sources->count);
    lag_json_count(output, "records", view->records);
    lag_json_count(output, "runs", diagnosis->run_count);
    lag_json_string(output, "run", diagnosis->run_name);
    lag_json_instant(output, "start", diagnosis->start);
    lag_json_instant(output, "end", diagnosis->end);
    lag_json_seconds(output, "duration_s",
                     diagnosis->start == LAG_NO_TIME ? LAG_NO_TIME
                                                     : diagnosis->end - diagnosis->start);
    lag_json_count(output, "findings", view->finding_count);
    write_types(output, diagnosis);
    write_verdicts(output, diagnosis);
    write_breakdown(output, &diagnosis->breakdown);
    lag_json_string(output, "inferred", diagnosis->guess);
    lag_json_fixes(output, &diagnosis->fixes, view->sources);
    lag_json_number(output, "replay_error", diagnosis->fixes.count ? diagnosis->replay_error : NAN);

    lag_json_open(output, "longest", '[');
    lag_for_each (span, &diagnosis->longest) {
        lag_json_open(output, NULL, '{');
        lag_json_string(output, "name", span->name);
        lag_json_seconds(output, "duration_s", span->duration);
        write_evidence(output, view, &span->evidence);
        lag_json_close(output, '}');
    }
    lag_json_close(output, ']');
    lag_json_end_item(output);
}

static void write_runs(struct lag_output *output, const struct lag_finding *finding)
{
    lag_json_open(output, "runs", '[');
    lag_for_each (loss, &finding->runs) {
        lag_json_open(output, NULL, '{');
        lag_json_string(output, "run", loss->run);
        lag_json_seconds(output, "lost_s", loss->lost);
        lag_json_close(output, '}');
    }
    lag_json_close(output, ']');
}

static void write_finding(struct lag_output *output, const struct lag_diagnosis_view *view,
                          const struct lag_finding *finding, size_t rank)
{
    lag_json_open(output, NULL, '{');
    lag_json_count(output, "rank", rank);
    lag_json_word(output, "kind", finding->kind);
    lag_json_word(output, "severity", lag_severity_name(finding->severity));
    lag_json_string(output, "title", finding->title);
    lag_json_text(output, "detail", lag_buffer_text(&finding->detail));
    lag_json_string(output, "inferred", finding->inferred);
    lag_json_seconds(output, "lost_s", finding->lost);
    lag_json_seconds(output, "saved_s", finding->saved ?: LAG_NO_TIME);
    if (finding->requests)
        lag_json_count(output, "requests", finding->requests);
    lag_json_instant(output, "start", finding->start);
    lag_json_instant(output, "end", finding->end);
    lag_json_string(output, "subject", finding->subject);
    write_runs(output, finding);

    lag_json_open(output, "evidence", '[');
    lag_for_each (evidence, &finding->evidence) {
        lag_json_open(output, NULL, '{');
        write_evidence(output, view, evidence);
        lag_json_close(output, '}');
    }
    lag_json_close(output, ']');
    lag_json_end_item(output);
}

void lag_write_diagnosis_json(struct lag_output *output, const struct lag_diagnosis_view *view)
{
    const lag_findings *findings = &view->diagnosis->findings;

    write_summary(output, view);
    for (size_t i = 0; i < findings->count; i++)
        write_finding(output, view, &findings->items[i], i + 1);
}
