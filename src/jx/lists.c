/* Functions that make lists. */
#include "jx/asking.h"
#include "jx/functions.h"

struct mapping {
    const struct lag_jx_call *call;
    size_t expression; /* which argument */
    struct lag_jx_sink sink;
    bool has_begun;
    struct lag_jx_stage stage;
};

static struct lag_jx_value apply(struct mapping *mapping, struct lag_jx_value item)
{
    mapping->has_begun = true;
    return lag_jx_within(mapping->call, mapping->expression, item);
}

static bool take_selected(struct lag_jx *jx, void *context, struct lag_jx_value item)
{
    struct mapping *mapping = context;
    struct lag_jx_value verdict = apply(mapping, item);

    if (verdict.type == LAG_JX_BOOLEAN)
        return !verdict.boolean || mapping->sink.take(jx, mapping->sink.context, item);
    lag_jx_fail(jx, "this is %s, where true or false is needed", lag_jx_describe(verdict));
    lag_jx_locate(jx, mapping->call->node->children[mapping->expression]->position);
    return false;
}

static bool take_projected(struct lag_jx *jx, void *context, struct lag_jx_value item)
{
    struct mapping *mapping = context;
    struct lag_jx_value value = apply(mapping, item);

    return !lag_jx_failed(jx) && mapping->sink.take(jx, mapping->sink.context, value);
}

static struct lag_jx_sink sink_for(struct mapping *mapping, lag_jx_take *take)
{
    mapping->stage = (struct lag_jx_stage){
        .kind = take == take_selected ? LAG_JX_STAGE_SELECT : LAG_JX_STAGE_PROJECT,
        .node = mapping->call->node->children[mapping->expression],
        .scope = mapping->call->scope,
        .next = mapping->sink,
        .has_begun = &mapping->has_begun,
    };
    return (struct lag_jx_sink){take, mapping, &mapping->stage};
}

/* Returns false if the second argument is no list, or uses a name that is not there. */
static bool map_second(const struct lag_jx_call *call, lag_jx_take *take, struct lag_jx_sink sink)
{
    struct lag_jx *jx = call->jx;
    const struct lag_jx_node *second = call->node->children[1];
    struct mapping mapping = {call, 0, sink};

    if (lag_jx_is_streamed(second)) {
        lag_jx_iterate(jx, second, call->scope, sink_for(&mapping, take));
    } else {
        struct lag_jx_value list = lag_jx_argument(call, 1);

        if (!lag_jx_is_list(list) && !lag_jx_failed(jx))
            return false;
        lag_jx_each(jx, list, sink_for(&mapping, take));
    }
    return mapping.has_begun || !jx->failure.is_absence;
}

/*
 * The dissertation puts the list last. That is taken to be meant if the first argument is no list
 * by itself, and the second is one.
 */
static void map_in_older_order(const struct lag_jx_call *call, struct lag_jx_value first,
                               lag_jx_take *take, struct lag_jx_sink sink)
{
    struct lag_jx *jx = call->jx;
    struct lag_jx_failure failure = jx->failure;

    jx->failure = (struct lag_jx_failure){0};
    if (map_second(call, take, sink)) {
        free(failure.message);
        return;
    }

    /* The fault then lies with the first. */
    lag_jx_forget_failure(jx);
    jx->failure = failure;
    lag_jx_each(jx, first, sink);
}

static bool has_comprehension(const struct lag_jx_node *node)
{
    return node->child_count == 1 && node->children[0]->kind == LAG_JX_NODE_FOR;
}

static void map(const struct lag_jx_call *call, lag_jx_take *take, struct lag_jx_sink sink)
{
    struct lag_jx *jx = call->jx;
    const struct lag_jx_node *first = call->node->children[0];
    struct mapping mapping = {call, 1, sink};

    if (first->kind == LAG_JX_NODE_CALL ? lag_jx_is_streamed(first) : has_comprehension(first)) {
        lag_jx_iterate(jx, first, call->scope, sink_for(&mapping, take));
        return;
    }

    struct lag_jx_value list = lag_jx_argument(call, 0);
    if (lag_jx_is_list(list))
        lag_jx_each(jx, list, sink_for(&mapping, take));
    else if (!lag_jx_failed(jx) || jx->failure.is_absence)
        map_in_older_order(call, list, take, sink);
}

void lag_jx_select(const struct lag_jx_call *call, struct lag_jx_sink sink)
{
    map(call, take_selected, sink);
}

void lag_jx_project(const struct lag_jx_call *call, struct lag_jx_sink sink)
{
    map(call, take_projected, sink);
}

void lag_jx_project_in_order(const struct lag_jx_call *call, struct lag_jx_sink sink)
{
    struct mapping mapping = {call, 1, sink};

    lag_jx_iterate(call->jx, call->node->children[0], call->scope,
                   sink_for(&mapping, take_projected));
}

void lag_jx_range(const struct lag_jx_call *call, struct lag_jx_sink sink)
{
    size_t count = call->node->child_count;
    int64_t at = count > 1 ? lag_jx_typed_argument(call, 0, LAG_JX_INTEGER).integer : 0;
    int64_t end = lag_jx_typed_argument(call, count > 1, LAG_JX_INTEGER).integer;
    int64_t step = count > 2 ? lag_jx_typed_argument(call, 2, LAG_JX_INTEGER).integer : 1;

    if (!step)
        lag_jx_fail(call->jx, "the step of a range cannot be 0");
    while (step > 0 ? at < end : at > end) {
        if (!lag_jx_pass(call->jx, lag_jx_mark(call->jx), lag_jx_integer(at), sink) ||
            __builtin_add_overflow(at, step, &at))
            return;
    }
}

struct sieve {
    struct lag_map seen;
    struct lag_jx_sink sink;
};

static bool take_if_new(struct lag_jx *jx, void *context, struct lag_jx_value item)
{
    struct sieve *sieve = context;
    size_t slots = sieve->seen.slot_count;
    bool is_new = lag_map_tally(&sieve->seen, lag_jx_hash(jx, item)) == 1;

    jx->gathered += (sieve->seen.slot_count - slots) * sizeof(*sieve->seen.slots);
    return !is_new || sieve->sink.take(jx, sieve->sink.context, item);
}

void lag_jx_distinct(const struct lag_jx_call *call, struct lag_jx_sink sink)
{
    struct sieve sieve = {.sink = sink};

    lag_jx_iterate(call->jx, call->node->children[0], call->scope,
                   (struct lag_jx_sink){take_if_new, &sieve});
    call->jx->gathered -= sieve.seen.slot_count * sizeof(*sieve.seen.slots);
    lag_map_deinit(&sieve.seen);
}

struct ranked {
    struct lag_jx_value key;
    struct lag_jx_value item;
    size_t index;
};

struct ranking {
    const struct lag_jx_call *call;
    LAG_VECTOR(struct ranked) order;
};

static int compare_ranked(const void *a, const void *b, void *jx)
{
    const struct ranked *left = a;
    const struct ranked *right = b;

    return lag_jx_compare(jx, left->key, right->key) ?: LAG_COMPARE(left->index, right->index);
}

static bool take_to_rank(struct lag_jx *jx, void *context, struct lag_jx_value item)
{
    struct ranking *ranking = context;
    struct lag_jx_value key =
        ranking->call->node->child_count > 1 ? lag_jx_within(ranking->call, 1, item) : item;

    lag_jx_retain(jx, key);
    if (!lag_jx_failed(jx))
        lag_push(&ranking->order, (struct ranked){key, item, ranking->order.count});
    return true;
}

struct lag_jx_value lag_jx_sort(const struct lag_jx_call *call)
{
    struct ranking ranking = {call};
    lag_jx_values sorted = {0};

    lag_jx_each(call->jx, lag_jx_gather(call->jx, call->node->children[0], call->scope),
                (struct lag_jx_sink){take_to_rank, &ranking});
    lag_sort(&ranking.order, compare_ranked, call->jx);
    lag_for_each (ranked, &ranking.order)
        lag_jx_keep(call->jx, &sorted, ranked->item);
    free(ranking.order.items);
    return lag_jx_release(call->jx, &sorted);
}

struct lag_jx_value lag_jx_reverse(const struct lag_jx_call *call)
{
    struct lag_jx_value list = lag_jx_gather(call->jx, call->node->children[0], call->scope);
    lag_jx_values reversed = {0};

    for (size_t i = list.count; i-- > 0;)
        lag_jx_keep(call->jx, &reversed, list.items[i]);
    return lag_jx_release(call->jx, &reversed);
}

static struct lag_jx_value list_members(const struct lag_jx_call *call, bool keys, bool values)
{
    struct lag_jx_value object = lag_jx_typed_argument(call, 0, LAG_JX_OBJECT);
    lag_jx_values items = {0};

    for (size_t i = 0; i < object.count; i++) {
        struct lag_jx_value pair[] = {lag_jx_string(call->jx, object.members[i].key),
                                      object.members[i].value};

        lag_jx_keep(call->jx, &items,
                    keys && values ? lag_jx_array(call->jx, pair, 2) : pair[values]);
    }
    return lag_jx_release(call->jx, &items);
}

struct lag_jx_value lag_jx_keys(const struct lag_jx_call *call)
{
    return list_members(call, true, false);
}

struct lag_jx_value lag_jx_values_of(const struct lag_jx_call *call)
{
    return list_members(call, false, true);
}

struct lag_jx_value lag_jx_items(const struct lag_jx_call *call)
{
    return list_members(call, true, true);
}
