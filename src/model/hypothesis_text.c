#include "model/hypothesis_text.h"

#define LEAST_SHARE_BETWEEN_GROUPS 0.5

char *lag_hypothesis_title(const struct lag_paths *paths, const struct lag_hypothesis *hypothesis)
{
    LAG_AUTO_FREE char *request = lag_request_label(paths, hypothesis->type);

    if (hypothesis->kind == LAG_HYPOTHESIS_TOO_FEW)
        return lag_format("%s has too few requests to judge its variance", request);

    LAG_AUTO_FREE char *span = lag_operation_label(paths->run, hypothesis->share->example);
    uint32_t root = paths->paths.items[hypothesis->type->paths.items[0]].root;
    bool is_own = lag_operation_key(paths->run, root) ==
                  lag_operation_key(paths->run, hypothesis->share->example);

    if (hypothesis->kind == LAG_HYPOTHESIS_STEADY)
        return lag_format("%s steadily takes %.0f%% of %s", is_own ? "Its own time" : span,
                          hypothesis->share->of_time * 100, request);
    return lag_format("%s makes %s erratic", is_own ? "Its own time" : span, request);
}

static void append_correlate(lag_buffer *text, const struct lag_run *run,
                             const struct lag_hypothesis *hypothesis)
{
    const struct lag_correlate *correlate = &hypothesis->correlate;

    if (!correlate->key) {
        lag_append_format(text, " No attribute%s explains it.",
                          run->counters && run->counters->list.count ? " or counter" : "");
        return;
    }

    LAG_AUTO_FREE char *holder = lag_operation_label(run, correlate->holder);
    lag_append_format(text, " It takes %s when %s", lag_say_duration(correlate->mean_with).text,
                      correlate->key);
    if (lag_operation_key(run, correlate->holder) !=
        lag_operation_key(run, hypothesis->share->example))
        lag_append_format(text, " (of %s)", holder);
    lag_append_format(text, " is %s, and %s otherwise; that explains %.0f%% of its variance.",
                      correlate->value, lag_say_duration(correlate->mean_without).text,
                      correlate->explained * 100);
    if (correlate->holds_stalls)
        lag_append_string(text, " Nearly all its long stalls come then.");
    if (correlate->rival)
        lag_append_format(text, " It is as slow when %s.", correlate->rival);
}

char *lag_hypothesis_detail(const struct lag_paths *paths, const struct lag_hypothesis *hypothesis)
{
    const struct lag_request_type *type = hypothesis->type;
    const struct lag_operation_share *share = hypothesis->share;
    lag_buffer text = {0};

    if (hypothesis->kind == LAG_HYPOTHESIS_TOO_FEW)
        return lag_format("It takes %d to tell a cause from chance, and it has %zu.",
                          LAG_LEAST_REQUESTS_FOR_VARIANCE, type->paths.count);
    if (hypothesis->kind == LAG_HYPOTHESIS_STEADY)
        return lag_format("It holds %s of %s on average in %s, and varies by %s.",
                          lag_say_duration(share->mean).text, lag_say_duration(type->mean).text,
                          lag_say_amount(type->paths.count, "request").text,
                          lag_say_duration((lag_time)share->deviation).text);

    lag_append_format(&text, "It holds %.0f%% of the variance of %s (p50 %s, p99 %s).",
                      share->of_variance * 100, lag_say_amount(type->paths.count, "request").text,
                      lag_say_duration(type->median).text, lag_say_duration(type->p99).text);
    if (type->left_out)
        lag_append_format(&text, " That leaves out the %zu slowest.", type->left_out);
    if (!type->core)
        append_correlate(&text, paths->run, hypothesis);
    if (hypothesis->rests_on_few)
        lag_append_string(&text, " Most of that comes from three requests or fewer.");
    else if (share->paths * 2 < type->paths.count &&
             hypothesis->between_groups >= LEAST_SHARE_BETWEEN_GROUPS)
        lag_append_format(&text, " Only %s take a path through it.",
                          lag_say_amount(share->paths, "request").text);
    return lag_buffer_take(&text);
}
