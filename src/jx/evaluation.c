#include "jx/evaluation.h"

#include "jx/asking.h"
#include "jx/functions.h"

enum {
    MOST_NAMES_OFFERED = 12,
};

/* Says which names there are, since those of a log are seldom known by heart. */
static struct lag_jx_value fail_absent(struct lag_jx *jx, const char *what, struct lag_text name,
                                       struct lag_jx_value object)
{
    LAG_AUTO_VECTOR lag_buffer names = {0};
    size_t count = object.type == LAG_JX_OBJECT ? object.count : 0;

    if (lag_jx_failed(jx))
        return (struct lag_jx_value){0};
    for (size_t i = 0; i < count && i < MOST_NAMES_OFFERED; i++)
        lag_append_format(&names, "%s%.*s", i ? ", " : "; there are ",
                          LAG_TEXT_ARGS(object.members[i].key));
    lag_jx_fail(jx, "there is no %s '%.*s'%s%s", what, LAG_TEXT_ARGS(name),
                lag_buffer_string(&names), count > MOST_NAMES_OFFERED ? ", ..." : "");
    jx->failure.is_absence = true;
    return (struct lag_jx_value){0};
}

const struct lag_jx_value *lag_jx_look_up(struct lag_jx *jx, const struct lag_jx_scope *scope,
                                          struct lag_text name)
{
    for (const struct lag_jx_scope *around = scope; around; around = around->outer) {
        const struct lag_jx_value *value = lag_jx_find(around->names, name);

        if (value)
            return value;
    }
    fail_absent(jx, "name", name, scope ? scope->names : (struct lag_jx_value){0});
    return NULL;
}

bool lag_jx_test(struct lag_jx *jx, const struct lag_jx_node *node,
                 const struct lag_jx_scope *scope)
{
    struct lag_jx_value value = lag_jx_evaluate(jx, node, scope);

    if (value.type != LAG_JX_BOOLEAN)
        lag_jx_fail(jx, "this is %s, where true or false is needed", lag_jx_describe(value));
    if (lag_jx_failed(jx))
        lag_jx_locate(jx, node->position);
    return !lag_jx_failed(jx) && value.boolean;
}

struct loop {
    const struct lag_jx_node *node;
    const struct lag_jx_scope *scope;
    struct lag_jx_sink sink;
    bool goes_on;
};

static bool produce(struct lag_jx *jx, const struct lag_jx_node *item,
                    const struct lag_jx_scope *scope, struct lag_jx_sink sink);

static bool take_in_loop(struct lag_jx *jx, void *context, struct lag_jx_value item)
{
    struct loop *loop = context;
    struct lag_jx_member variable = {loop->node->text, item};
    struct lag_jx_scope scope = {loop->scope, {LAG_JX_OBJECT, 1, .members = &variable}};

    if (loop->node->child_count == 2 || lag_jx_test(jx, loop->node->children[2], &scope))
        loop->goes_on =
            produce(jx, loop->node->children[1], &scope, loop->sink) || jx->failure.costs_only_item;
    return loop->goes_on;
}

/* Passes on one item, or all that a comprehension makes. Returns whether to go on. */
static bool produce(struct lag_jx *jx, const struct lag_jx_node *item,
                    const struct lag_jx_scope *scope, struct lag_jx_sink sink)
{
    struct lag_jx_mark mark = lag_jx_mark(jx);
    struct loop loop = {item, scope, sink, true};

    if (item->kind == LAG_JX_NODE_CALL && item->function->give == lag_jx_fetch)
        return lag_jx_pass_fetched(jx, item, scope, sink);
    if (item->kind != LAG_JX_NODE_FOR)
        return lag_jx_pass(jx, mark, lag_jx_evaluate(jx, item, scope), sink);

    struct lag_jx_stage stage = {LAG_JX_STAGE_LOOP, item, scope, sink, .goes_on = &loop.goes_on};
    lag_jx_iterate(jx, item->children[0], scope, (struct lag_jx_sink){take_in_loop, &loop, &stage});
    return loop.goes_on && !lag_jx_failed(jx);
}

static void produce_all(struct lag_jx *jx, const struct lag_jx_node *node,
                        const struct lag_jx_scope *scope, struct lag_jx_sink sink)
{
    for (size_t i = 0; i < node->child_count; i++) {
        if (!produce(jx, node->children[i], scope, sink))
            return;
    }
}

bool lag_jx_is_streamed(const struct lag_jx_node *node)
{
    return node->kind == LAG_JX_NODE_ARRAY ||
           (node->kind == LAG_JX_NODE_CALL && node->function->each);
}

void lag_jx_iterate(struct lag_jx *jx, const struct lag_jx_node *node,
                    const struct lag_jx_scope *scope, struct lag_jx_sink sink)
{
    if (lag_jx_failed(jx))
        return;
    if (!lag_jx_is_streamed(node))
        lag_jx_each(jx, lag_jx_evaluate(jx, node, scope), sink);
    else if (node->kind == LAG_JX_NODE_ARRAY)
        produce_all(jx, node, scope, sink);
    else
        node->function->each(&(struct lag_jx_call){jx, node, scope}, sink);
    if (lag_jx_failed(jx))
        lag_jx_locate(jx, node->position);
}

struct lag_jx_value lag_jx_gather(struct lag_jx *jx, const struct lag_jx_node *node,
                                  const struct lag_jx_scope *scope)
{
    lag_jx_values items = {0};

    lag_jx_iterate(jx, node, scope, (struct lag_jx_sink){lag_jx_keep, &items});
    return lag_jx_release(jx, &items);
}

static struct lag_jx_value make_pair(struct lag_jx *jx, const struct lag_jx_node *node,
                                     const struct lag_jx_scope *scope)
{
    struct lag_jx_value pair[2] = {lag_jx_evaluate(jx, node->children[0], scope)};

    if (pair[0].type != LAG_JX_STRING)
        return lag_jx_fail(jx, "this key is %s, and not a string", lag_jx_describe(pair[0]));
    pair[1] = lag_jx_evaluate(jx, node->children[1], scope);
    return lag_jx_array(jx, pair, LAG_COUNT_OF(pair));
}

static bool take_pair(struct lag_jx *jx, void *builder, struct lag_jx_value pair)
{
    lag_jx_retain(jx, pair);
    *lag_jx_member_at(builder, lag_jx_text(pair.items[0])) = pair.items[1];
    return true;
}

static struct lag_jx_value make_object(struct lag_jx *jx, const struct lag_jx_node *node,
                                       const struct lag_jx_scope *scope)
{
    LAG_JX_AUTO_BUILDER struct lag_jx_builder builder = {0};

    produce_all(jx, node, scope, (struct lag_jx_sink){take_pair, &builder});
    return lag_jx_built(jx, &builder);
}

/* The items from `first` on and before `end`. */
struct cutting {
    int64_t first;
    int64_t end;
    int64_t at;
    lag_jx_values items;
};

static bool take_in_range(struct lag_jx *jx, void *context, struct lag_jx_value item)
{
    struct cutting *cutting = context;

    if (cutting->at >= cutting->first && cutting->at < cutting->end)
        lag_jx_keep(jx, &cutting->items, item);
    return ++cutting->at < cutting->end;
}

static int64_t clamp(int64_t index, int64_t count)
{
    return index < 0 ? LAG_MAX(index + count, 0) : LAG_MIN(index, count);
}

static bool is_held(struct lag_jx_value list)
{
    return list.type == LAG_JX_STREAM && list.stream->url;
}

/*
 * A stream is read only as far as needed, unless a bound counts from its end. A server then counts
 * first, since it may not keep a whole log in memory.
 */
static struct lag_jx_value cut(struct lag_jx *jx, struct lag_jx_value list, int64_t first,
                               int64_t end)
{
    if (is_held(list) && jx->host.answer)
        return lag_jx_ask_for_slice(jx, list.stream, first, end);
    if (is_held(list) && (first < 0 || end < 0)) {
        int64_t count = 0;

        lag_jx_each(jx, list, (struct lag_jx_sink){lag_jx_count_item, &count});
        first = clamp(first, count);
        end = clamp(end, count);
    }

    struct cutting cutting = {first, end};
    if (list.type == LAG_JX_STREAM && first >= 0 && end >= 0) {
        struct lag_jx_stage stage = {LAG_JX_STAGE_HEAD, .count = &cutting.end};

        lag_jx_each(jx, list, (struct lag_jx_sink){take_in_range, &cutting, &stage});
        return lag_jx_release(jx, &cutting.items);
    }
    list = lag_jx_settle(jx, list);
    first = clamp(first, list.count);
    end = clamp(end, list.count);
    return (struct lag_jx_value){LAG_JX_ARRAY, (uint32_t)LAG_MAX(end - first, 0),
                                 .items = list.items + first};
}

/* An expression that makes a list, as a stream that lasts no longer than its scope. */
struct pending {
    struct lag_jx_stream stream;
    const struct lag_jx_node *node;
    const struct lag_jx_scope *scope;
};

static void each_pending(struct lag_jx *jx, const struct lag_jx_stream *stream,
                         struct lag_jx_sink sink)
{
    const struct pending *pending = (const struct pending *)stream;

    lag_jx_iterate(jx, pending->node, pending->scope, sink);
}

struct lag_jx_value lag_jx_defer(struct lag_jx *jx, const struct lag_jx_node *node,
                                 struct lag_jx_value variables)
{
    struct lag_jx_scope *scope = lag_arena_take(jx->arena, sizeof(*scope));
    struct pending *pending = lag_arena_take(jx->arena, sizeof(*pending));

    *scope = (struct lag_jx_scope){NULL, variables};
    *pending = (struct pending){{each_pending}, node, scope};
    return (struct lag_jx_value){LAG_JX_STREAM, .stream = &pending->stream};
}

static struct lag_jx_value item_of(struct lag_jx *jx, struct lag_jx_value list, int64_t index)
{
    list = index < 0 && !is_held(list) ? lag_jx_settle(jx, list) : list;

    bool is_before_start = !is_held(list) && index < -(int64_t)list.count;
    struct lag_jx_value found =
        is_before_start
            ? (struct lag_jx_value){0}
            : cut(jx, list, index, index == -1 || index == INT64_MAX ? INT64_MAX : index + 1);
    if (found.count || lag_jx_failed(jx))
        return found.count ? found.items[0] : found;
    lag_jx_fail(jx, "the list has no item %lld", (long long)index);
    jx->failure.is_absence = true;
    return found;
}

static int64_t bound_of(struct lag_jx *jx, struct lag_jx_value bound, int64_t otherwise)
{
    if (bound.type != LAG_JX_INTEGER && bound.type != LAG_JX_NULL)
        lag_jx_fail(jx, "a slice takes integers, and not %s", lag_jx_describe(bound));
    return bound.type == LAG_JX_INTEGER ? bound.integer : otherwise;
}

static struct lag_jx_value subscript(struct lag_jx *jx, const struct lag_jx_node *node,
                                     const struct lag_jx_scope *scope)
{
    struct pending pending = {{each_pending}, node->children[0], scope};
    bool is_pending = pending.node->kind == LAG_JX_NODE_CALL && lag_jx_is_streamed(pending.node);
    struct lag_jx_value whole =
        is_pending ? (struct lag_jx_value){LAG_JX_STREAM, .stream = &pending.stream}
                   : lag_jx_evaluate(jx, pending.node, scope);
    struct lag_jx_value key = lag_jx_evaluate(jx, node->children[1], scope);

    if (node->kind == LAG_JX_NODE_SLICE && lag_jx_is_list(whole)) {
        int64_t first = bound_of(jx, key, 0);

        return cut(jx, whole, first,
                   bound_of(jx, lag_jx_evaluate(jx, node->children[2], scope), INT64_MAX));
    }
    if (node->kind == LAG_JX_NODE_SLICE)
        return lag_jx_fail(jx, "%s cannot be sliced", lag_jx_describe(whole));
    if (lag_jx_is_list(whole) && key.type == LAG_JX_INTEGER)
        return item_of(jx, whole, key.integer);
    if (whole.type != LAG_JX_OBJECT || key.type != LAG_JX_STRING) {
        bool was_well = !lag_jx_failed(jx);

        lag_jx_fail(jx, "%s cannot be indexed by %s", lag_jx_describe(whole), lag_jx_describe(key));
        jx->failure.is_absence |= was_well && whole.type == LAG_JX_NULL;
        return key;
    }

    const struct lag_jx_value *found = lag_jx_find(whole, lag_jx_text(key));
    return found ? *found : fail_absent(jx, "key", lag_jx_text(key), whole);
}

static struct lag_jx_value apply_operator(struct lag_jx *jx, const struct lag_jx_node *node,
                                          const struct lag_jx_scope *scope)
{
    struct lag_jx_value left = lag_jx_evaluate(jx, node->children[0], scope);
    struct lag_jx_value right =
        node->child_count > 1 ? lag_jx_evaluate(jx, node->children[1], scope) : left;

    return lag_jx_failed(jx) ? left : lag_jx_operate(jx, node, left, right);
}

static struct lag_jx_value compute(struct lag_jx *jx, const struct lag_jx_node *node,
                                   const struct lag_jx_scope *scope)
{
    const struct lag_jx_node *const *children = node->children;

    switch (node->kind) {
    case LAG_JX_NODE_NAME:
        return *(lag_jx_look_up(jx, scope, node->text) ?: &node->value);
    case LAG_JX_NODE_OBJECT:
        return make_object(jx, node, scope);
    case LAG_JX_NODE_PAIR:
        return make_pair(jx, node, scope);
    case LAG_JX_NODE_INDEX:
    case LAG_JX_NODE_SLICE:
        return subscript(jx, node, scope);
    case LAG_JX_NODE_ARRAY:
    case LAG_JX_NODE_CALL:
        return lag_jx_is_streamed(node)
                   ? lag_jx_gather(jx, node, scope)
                   : node->function->give(&(struct lag_jx_call){jx, node, scope});
    case LAG_JX_NODE_NOT:
        return lag_jx_boolean(!lag_jx_test(jx, children[0], scope));
    case LAG_JX_NODE_AND:
        return lag_jx_boolean(lag_jx_test(jx, children[0], scope) &&
                              lag_jx_test(jx, children[1], scope));
    case LAG_JX_NODE_OR:
        return lag_jx_boolean(lag_jx_test(jx, children[0], scope) ||
                              lag_jx_test(jx, children[1], scope));
    default:
        return apply_operator(jx, node, scope);
    }
}

struct lag_jx_value lag_jx_evaluate(struct lag_jx *jx, const struct lag_jx_node *node,
                                    const struct lag_jx_scope *scope)
{
    if (lag_jx_failed(jx))
        return (struct lag_jx_value){0};
    if (node->kind == LAG_JX_NODE_CONSTANT)
        return node->value;

    struct lag_jx_mark mark = lag_jx_mark(jx);
    size_t postponements = jx->asking.postponements;
    struct lag_jx_value value = compute(jx, node, scope);

    /* Items were skipped, so nothing may be built on it. */
    if (jx->asking.postponements != postponements) {
        lag_jx_forget_failure(jx);
        lag_jx_postpone(jx);
    }
    if (lag_jx_failed(jx)) {
        lag_jx_locate(jx, node->position);
        value = (struct lag_jx_value){0};
    }

    /* What was retained on the way is part of this value, and lasts only as long. */
    jx->retained = mark.retained;
    if (value.type < LAG_JX_STRING)
        lag_arena_rewind(jx->arena, mark.arena);
    return value;
}
