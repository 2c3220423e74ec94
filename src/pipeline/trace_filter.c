#include "pipeline/trace_filter.h"

#include <fnmatch.h>

static bool meets(const struct lag_condition *condition, const struct lag_tagging *tagging,
                  const struct lag_reported_span *span, lag_buffer *value)
{
    const struct lag_emitter *emitter = &tagging->emitters.items[span->emitter];
    const struct lag_tag *tag = lag_find_tag(tagging, span->tags, condition->key)
                                    ?: lag_find_tag(tagging, emitter->tags, condition->key);

    value->count = 0;
    if (tag)
        lag_append_tag_value(value, tagging, *tag);
    else if (lag_text_is(condition->key, "service"))
        lag_append_string(value, lag_string(&tagging->words, emitter->service));
    else if (lag_text_is(condition->key, "name"))
        lag_append_string(value, lag_string(&tagging->words, span->name));
    else
        return false;
    return fnmatch(condition->pattern, lag_buffer_string(value), FNM_CASEFOLD) == 0;
}

static bool is_in_time(const struct lag_reading_options *options,
                       const struct lag_reported_span *span)
{
    return span->start >= options->since && span->start <= options->until &&
           span->start != LAG_NO_TIME;
}

/* Without a condition, it goes by time. */
static void keep_traces(const struct lag_reading_options *options,
                        const struct lag_condition *condition, struct lag_reported *reported)
{
    LAG_AUTO_MAP struct lag_map passed = {0};
    LAG_AUTO_VECTOR lag_buffer value = {0};
    size_t kept = 0;

    lag_for_each (span, &reported->spans) {
        if (condition ? meets(condition, &reported->tagging, span, &value)
                      : is_in_time(options, span))
            lag_map_tally(&passed, lag_trace_key(span->trace));
    }
    lag_for_each (span, &reported->spans) {
        if (lag_map_tally_of(&passed, lag_trace_key(span->trace)))
            reported->spans.items[kept++] = *span;
    }
    reported->spans.count = kept;
}

size_t lag_filter_traces(const struct lag_reading_options *options, struct lag_reported *reported)
{
    size_t before = reported->spans.count;

    if (options->since != LAG_NO_TIME || options->until != LAG_END_OF_TIME)
        keep_traces(options, NULL, reported);
    lag_for_each (condition, &options->conditions)
        keep_traces(options, condition, reported);
    return before - reported->spans.count;
}
