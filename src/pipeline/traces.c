#include "pipeline/traces.h"

#include "infer/traces/traces.h"
#include "pipeline/trace_filter.h"

static void correct_times(struct lag_clock clock, struct lag_reported *reported)
{
    lag_for_each (span, &reported->spans) {
        if (clock.correction && span->start != LAG_NO_TIME)
            span->start = lag_corrected(&clock, span->start);
        if (clock.correction && span->end != LAG_NO_TIME)
            span->end = lag_corrected(&clock, span->end);
    }
}

void lag_read_trace_batch(struct lag_intake *intake, const struct lag_content *content,
                          const struct lag_format *format, struct lag_account *account,
                          lag_trace_batches *batches)
{
    struct lag_trace_batch batch = {{
        .file = lag_duplicate(content->file->path),
        .member = content->member ? lag_duplicate(content->member) : NULL,
        .layout = lag_duplicate(format->name),
        .first = LAG_NO_TIME,
        .last = LAG_NO_TIME,
    }};
    struct lag_trace_reading reading = {content, intake->options->value_limit, &batch.reported};
    struct lag_error *error = format->read_traces(&reading);

    correct_times(lag_intake_clock(intake, content), &batch.reported);
    batch.source.records = batch.reported.spans.count;
    batch.source.size = content->window->offset + content->window->size;
    if (error)
        lag_push(&account->errors, error);
    lag_remark(account, LAG_REMARK_DAMAGED_TRACES, reading.damaged.count, content->name,
               reading.damaged.first_line);
    lag_remark(account, LAG_REMARK_NAMELESS_SPAN, reading.nameless.count, content->name,
               reading.nameless.first_line);
    lag_remark(account, LAG_REMARK_OUTDATED_SPAN, reading.outdated.count, content->name,
               reading.outdated.first_line);
    lag_remark(account, LAG_REMARK_OTHER_SIGNAL, reading.foreign.count, content->name,
               reading.foreign.first_line);
    lag_remark(account, LAG_REMARK_NO_SPANS, !error && !batch.reported.spans.count, content->name,
               0);
    lag_push(batches, batch);
}

static int compare_batches(const void *a, const void *b, void *context)
{
    const struct lag_source *left = &((const struct lag_trace_batch *)a)->source;
    const struct lag_source *right = &((const struct lag_trace_batch *)b)->source;

    return strcmp(left->file, right->file) ?: strcmp(left->member ?: "", right->member ?: "");
}

static void account_for_repairs(struct lag_account *account, const struct lag_repairs *repairs,
                                const lag_sources *sources)
{
    static const enum lag_remark_kind remarks[LAG_REPAIR_KIND_COUNT] = {
        [LAG_REPAIR_DUPLICATE] = LAG_REMARK_DUPLICATE_SPAN,
        [LAG_REPAIR_ORPHAN] = LAG_REMARK_ORPHAN,
        [LAG_REPAIR_CYCLE] = LAG_REMARK_CYCLE,
        [LAG_REPAIR_NEGATIVE] = LAG_REMARK_NEGATIVE_SPAN,
        [LAG_REPAIR_UNTIMED] = LAG_REMARK_UNTIMED_SPAN,
        [LAG_REPAIR_SKEW] = LAG_REMARK_SKEW,
        [LAG_REPAIR_ID_IN_NAME] = LAG_REMARK_ID_IN_NAME,
        [LAG_REPAIR_UNAWAITED] = LAG_REMARK_UNAWAITED,
    };

    for (int kind = 0; kind < LAG_REPAIR_KIND_COUNT; kind++) {
        if (!repairs->counts[kind])
            continue;

        LAG_AUTO_FREE char *name = lag_source_name(&sources->items[repairs->firsts[kind].source]);
        lag_remark(account, remarks[kind], repairs->counts[kind], name, repairs->firsts[kind].line);
    }
}

void lag_assemble_run(struct lag_intake *intake, struct lag_reported *reported,
                      const lag_sources *sources, struct lag_run *ret)
{
    struct lag_repairs repairs = {0};

    lag_assemble_traces(reported, &repairs, ret);
    if (!intake->options->keeps_skew)
        lag_repair_skew(ret, &repairs);
    account_for_repairs(&intake->account, &repairs, sources);
}

void lag_join_traces(struct lag_intake *intake, lag_trace_batches *batches, lag_sources *sources,
                     struct lag_run *ret)
{
    struct lag_reported reported = {0};
    size_t spans = 0;

    lag_for_each (batch, batches)
        spans += batch->reported.spans.count;
    lag_sort(batches, compare_batches, NULL);
    lag_for_each (batch, batches) {
        batch->source.log = (uint32_t)sources->count;
        lag_reported_absorb(&reported, &batch->reported, (uint32_t)sources->count);
        lag_reserve(&reported.spans, spans);
        lag_push(sources, batch->source);
    }
    lag_vector_deinit(batches);

    lag_remark(&intake->account, LAG_REMARK_FILTERED_SPAN,
               lag_filter_traces(intake->options, &reported), "", 0);
    lag_assemble_run(intake, &reported, sources, ret);
}
