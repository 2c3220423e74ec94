#include "analysis/dataflow/calls.h"

static int compare_events(const void *a, const void *b, void *context)
{
    const struct lag_call_event *left = a;
    const struct lag_call_event *right = b;

    int order = LAG_COMPARE(right->caller + 1, left->caller + 1);

    order = order ?: LAG_COMPARE(left->time, right->time);
    order = order ?: LAG_COMPARE(right->is_answer, left->is_answer);
    return order ?: LAG_COMPARE(left->call, right->call);
}

void lag_order_call_events(struct lag_calls *calls)
{
    for (uint32_t i = 0; i < calls->list.count; i++) {
        const struct lag_call *call = &calls->list.items[i];

        lag_push(&calls->events, (struct lag_call_event){call->sent, call->caller, i, false});
        if (call->answered != LAG_NO_TIME)
            lag_push(&calls->events,
                     (struct lag_call_event){call->answered, call->caller, i, true});
    }
    lag_sort(&calls->events, compare_events, NULL);
}

/* What a client's span has around the server's is time on the wire. */
static void fit_to_caller(const struct lag_run *run, const struct lag_call *upper, bool is_alone,
                          struct lag_call *call)
{
    bool is_awaited = !lag_span_is_async(run, call->span);
    bool is_remote =
        is_awaited && is_alone && run->traced.items[upper->span].role == LAG_CALL_CLIENT;

    call->start = LAG_MAX(call->start, upper->start);
    call->end = is_awaited ? LAG_MIN(call->end, upper->end) : call->end;
    call->sent = is_remote ? upper->start : LAG_MIN(call->start, upper->end);
    call->answered = is_remote ? upper->end : call->end;
    if (!is_awaited)
        call->answered = LAG_NO_TIME;
}

void lag_find_traced_calls(const struct lag_run *run, struct lag_calls *ret)
{
    const struct lag_spans *spans = &run->spans;
    LAG_AUTO_FREE uint32_t *call_of = lag_new_indexes(spans->count);
    LAG_AUTO_FREE uint32_t *children = lag_new_array(uint32_t, spans->count);

    for (uint32_t span = 0; span < run->traced.count; span++) {
        if (spans->parent[span] != LAG_NONE)
            children[spans->parent[span]]++;
    }
    for (uint32_t span = 0; span < run->traced.count; span++) {
        uint32_t parent = spans->parent[span];
        struct lag_call call = {
            parent,          span, spans->start[span], spans->start[span], spans->end[span],
            spans->end[span]};

        if (call.start == LAG_NO_TIME || (parent != LAG_NONE && call_of[parent] == LAG_NONE))
            continue;
        if (parent != LAG_NONE)
            fit_to_caller(run, &ret->list.items[call_of[parent]], children[parent] == 1, &call);
        if (call.end > call.start) {
            call_of[span] = (uint32_t)ret->list.count;
            lag_push(&ret->list, call);
        }
    }
    lag_order_call_events(ret);
}

void lag_calls_deinit(struct lag_calls *calls)
{
    free(calls->list.items);
    free(calls->events.items);
}
