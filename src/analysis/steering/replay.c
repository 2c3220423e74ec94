/* The same search on a recording: spans that are off are taken out, and their children hang on what
 * is above. */
#include "analysis/steering/steering.h"

enum {
    MOST_ROUNDS = 100,
    MOST_LAST_ROUNDS = 30,
    QUIET_ROUNDS = 2,
    /* The last rounds, which give the verdicts, see so many batches at once. */
    BATCHES_OF_A_LAST_ROUND = 10,
};

/* The traces of one type of request, which rounds go through in turn, and again from the start. */
struct queue {
    lag_indexes roots;
    size_t next;
};

struct replay {
    const struct lag_run *recording;
    struct lag_steering *steering;
    uint32_t *switch_of;
    LAG_VECTOR(struct queue) queues;
    lag_indexes
        stand_ins; /* by span of the trace in hand: itself in the view, or what is above it */
};

static void fill_queues(struct replay *replay)
{
    const struct lag_run *run = replay->recording;
    LAG_AUTO_MAP struct lag_map queue_of = {0};

    lag_reserve(&replay->queues, 1);
    for (uint32_t root = 0; root < run->traced.count; root = lag_trace_end(run, root)) {
        uint32_t index =
            *lag_map_at(&queue_of, run->spans.operation[root], (uint32_t)replay->queues.count);

        if (index == replay->queues.count)
            lag_push(&replay->queues, (struct queue){0});
        lag_push(&replay->queues.items[index].roots, root);
    }
}

#define COPY_FIELD(type, name) .name = spans->name[span],

/* A span that nobody waited for passes that on to the children that take its place. */
static void add_trace(struct replay *replay, uint32_t root, struct lag_run *view)
{
    const struct lag_run *run = replay->recording;
    const struct lag_spans *spans = &run->spans;
    uint32_t end = lag_trace_end(run, root);
    LAG_AUTO_FREE bool *passes_on_async = lag_new_array(bool, end - root);

    lag_reserve(&replay->stand_ins, end - root);
    for (uint32_t span = root; span < end; span++) {
        struct lag_span row = {LAG_SPAN_COLUMNS(COPY_FIELD)};
        struct lag_traced traced = run->traced.items[span];
        bool is_shown = lag_is_recorded(
            &replay->steering->space.switches.items[replay->switch_of[row.operation]]);

        traced.is_async |= row.parent != LAG_NONE && passes_on_async[row.parent - root];
        passes_on_async[span - root] = traced.is_async && !is_shown;
        row.parent = row.parent == LAG_NONE ? LAG_NONE : replay->stand_ins.items[row.parent - root];
        replay->stand_ins.items[span - root] = is_shown ? lag_run_add_span(view, &row) : row.parent;
        if (is_shown)
            lag_push(&view->traced, traced);
    }
}

/* The view borrows all that is not by span. */
static bool play_round(struct replay *replay, size_t batch)
{
    const struct lag_run *run = replay->recording;
    struct lag_run view = {.start = run->start,
                           run->end,
                           run->tick,
                           .operation_names = run->operation_names,
                           .tagging = run->tagging,
                           .counters = run->counters};

    lag_for_each (type, &run->types)
        lag_push(&view.types, *type);
    lag_for_each (queue, &replay->queues) {
        for (size_t i = 0; i < LAG_MIN(batch, queue->roots.count); i++)
            add_trace(replay, queue->roots.items[queue->next++ % queue->roots.count], &view);
    }

    bool has_changed = lag_steer(replay->steering, &view);
    view.operation_names = (__typeof__(view.operation_names)){0};
    view.tagging = (struct lag_tagging){0};
    lag_run_deinit(&view);
    return has_changed;
}

static bool is_weightiest_lead_settled(const struct lag_steering *steering)
{
    LAG_AUTO_VECTOR lag_indexes ranked = {0};

    lag_rank_leads(steering, &ranked);
    return !ranked.count || steering->leads.items[ranked.items[0]].verdict != LAG_LEAD_SEARCHING;
}

void lag_replay_steering(const struct lag_run *recording, size_t batch,
                         struct lag_steering *steering)
{
    struct replay replay = {recording, steering};

    lag_learn_search_space(recording, &steering->space);
    replay.switch_of = lag_find_switches(recording, &steering->space);
    fill_queues(&replay);

    for (size_t quiet = 0; quiet < QUIET_ROUNDS && steering->rounds.count < MOST_ROUNDS;) {
        play_round(&replay, batch);
        quiet = is_weightiest_lead_settled(steering) ? quiet + 1 : 0;
    }
    for (size_t left = MOST_LAST_ROUNDS;
         left && play_round(&replay, batch * BATCHES_OF_A_LAST_ROUND); left--)
        continue;

    lag_for_each (queue, &replay.queues)
        free(queue->roots.items);
    free(replay.queues.items);
    free(replay.stand_ins.items);
    free(replay.switch_of);
}
