#include "analysis/session_totals.h"

enum {
    LONGEST_SIGNATURE = 200,
};

struct counting {
    struct lag_session_counter *counter;
    const struct lag_session *session;
    struct lag_session_totals *totals;
};

static size_t bin_of(lag_time duration)
{
    size_t bin = 0;

    while (bin + 1 < LAG_DURATION_BINS && duration >= lag_duration_bin_limit(bin))
        bin++;
    return bin;
}

static void count_call(void *context, const struct lag_transaction *caller,
                       const struct lag_transaction *callee)
{
    const struct counting *counting = context;
    lag_buffer *text = &counting->counter->text;

    if (!caller->service.size || !callee->service.size)
        return;
    text->count = 0;
    lag_append(text, caller->service);
    lag_append_char(text, '\0');
    lag_append(text, callee->service);

    struct lag_counted_text *call =
        lag_ranking_entry(&counting->totals->calls, lag_buffer_text(text));
    call->count++;
    call->bridged +=
        callee->caller != callee->parent && caller == &counting->session->nodes[callee->caller];
}

/* Each root is signed alone, or its position would tell equal shapes apart. */
static void count_tree(const struct counting *counting, uint32_t root)
{
    const struct lag_transaction *nodes = counting->session->nodes;
    lag_buffer *text = &counting->counter->text;
    lag_time start = LAG_END_OF_TIME;
    lag_time end = LAG_NO_TIME;

    for (uint32_t at = root; at < nodes[root].end_of_tree; at++) {
        start = nodes[at].records ? LAG_MIN(start, nodes[at].start) : start;
        end = LAG_MAX(end, nodes[at].end);
    }
    counting->totals->tree_durations[bin_of(end - start)]++;

    text->count = 0;
    lag_append_signature(text, counting->session, root, &counting->counter->queue);
    if (text->count > LONGEST_SIGNATURE) {
        text->count = LONGEST_SIGNATURE;
        lag_append_string(text, "...");
    }
    lag_ranking_entry(&counting->totals->signatures, lag_buffer_text(text))->count++;
}

void lag_count_session(struct lag_session_counter *counter, const struct lag_session *session,
                       struct lag_session_totals *totals)
{
    struct counting counting = {counter, session, totals};

    totals->sessions++;
    totals->records += session->records;
    totals->transactions += session->transactions;
    totals->trees += session->roots;
    totals->missing_ancestors += session->missing_ancestors;
    totals->missing_siblings += session->missing_siblings;
    totals->early_children += session->early_children;
    totals->closed_early += session->ending >= LAG_ENDED_BY_SIZE;
    totals->session_durations[bin_of(session->end - session->start)]++;

    for (uint32_t root = 0; root < session->node_count && !session->nodes[root].name.size;
         root = session->nodes[root].end_of_tree)
        count_tree(&counting, root);
    lag_each_call(session, counter->is_transitive, count_call, &counting);
}

void lag_session_counter_deinit(struct lag_session_counter *counter)
{
    free(counter->text.items);
    free(counter->queue.items);
}
