/* Functions that sum a list up. Those of numbers pass over null, which logs use for "not told". */
#include "base/statistics.h"
#include "jx/asking.h"
#include "jx/functions.h"

enum {
    PERCENT = 100,
};

static void go_through(const struct lag_jx_call *call, lag_jx_take *take, void *context)
{
    lag_jx_iterate(call->jx, call->node->children[0], call->scope,
                   (struct lag_jx_sink){take, context});
}

bool lag_jx_count_item(struct lag_jx *jx, void *count, struct lag_jx_value item)
{
    ++*(int64_t *)count;
    return true;
}

static int64_t count_characters(struct lag_text text)
{
    int64_t count = 0;

    for (; text.size; count++)
        text = lag_text_skip(text, lag_utf8_length(text) ?: 1);
    return count;
}

struct lag_jx_value lag_jx_len(const struct lag_jx_call *call)
{
    int64_t count = 0;
    struct lag_jx_sink counter = {lag_jx_count_item, &count,
                                  &(struct lag_jx_stage){LAG_JX_STAGE_COUNT, .count = &count}};

    if (lag_jx_is_streamed(call->node->children[0])) {
        lag_jx_iterate(call->jx, call->node->children[0], call->scope, counter);
        return lag_jx_integer(count);
    }

    struct lag_jx_value whole = lag_jx_argument(call, 0);
    if (whole.type == LAG_JX_STRING)
        return lag_jx_integer(count_characters(lag_jx_text(whole)));
    if (whole.type == LAG_JX_ARRAY || whole.type == LAG_JX_OBJECT)
        return lag_jx_integer(whole.count);
    lag_jx_each(call->jx, whole, counter);
    return lag_jx_integer(count);
}

struct folding {
    const struct lag_jx_call *call;
    struct lag_jx_value result;
    int sign;        /* of the order in which an item replaces the result */
    lag_buffer text; /* of a result that is a string */
};

/* With a second argument, the terms are its projection. */
static void go_through_terms(const struct lag_jx_call *call, lag_jx_take *take,
                             struct folding *folding)
{
    if (call->node->child_count > 1)
        lag_jx_project_in_order(call, (struct lag_jx_sink){take, folding});
    else
        go_through(call, take, folding);
}

static bool refuse_item(const struct lag_jx_call *call, struct lag_jx_value item)
{
    lag_jx_fail(call->jx, "%s cannot take %s%s", call->node->function->name, lag_jx_describe(item),
                item.type == LAG_JX_STRING ? " here; number() reads one" : "");
    return false;
}

static bool add_item(struct lag_jx *jx, void *context, struct lag_jx_value item)
{
    struct folding *folding = context;

    if (lag_jx_is_number(item))
        folding->result = lag_jx_calculate(jx, LAG_JX_NODE_ADD, folding->result, item);
    return lag_jx_is_number(item) || item.type == LAG_JX_NULL || refuse_item(folding->call, item);
}

struct lag_jx_value lag_jx_sum(const struct lag_jx_call *call)
{
    struct folding folding = {call, lag_jx_integer(0)};

    go_through_terms(call, add_item, &folding);
    return folding.result;
}

/* A string is copied, since retaining each new extreme of a sorted log would keep all of it. */
static bool keep_extreme(struct lag_jx *jx, void *context, struct lag_jx_value item)
{
    struct folding *folding = context;
    bool is_first = folding->result.type == LAG_JX_NULL;

    if (item.type == LAG_JX_NULL)
        return true;
    if ((!lag_jx_is_number(item) && item.type != LAG_JX_STRING) ||
        (!is_first && lag_jx_is_number(item) != lag_jx_is_number(folding->result)))
        return refuse_item(folding->call, item);
    if (!is_first && lag_jx_compare(jx, item, folding->result) * (int64_t)folding->sign <= 0)
        return true;

    folding->result = item;
    if (item.type == LAG_JX_STRING) {
        folding->text.count = 0;
        lag_append(&folding->text, lag_jx_text(item));
        folding->result.bytes = lag_buffer_string(&folding->text);
    }
    return true;
}

static struct lag_jx_value find_extreme(const struct lag_jx_call *call, int sign)
{
    struct folding folding = {call, .sign = sign};

    go_through_terms(call, keep_extreme, &folding);
    if (folding.result.type == LAG_JX_STRING)
        folding.result = lag_jx_string(call->jx, lag_jx_text(folding.result));
    free(folding.text.items);
    return folding.result;
}

struct lag_jx_value lag_jx_min(const struct lag_jx_call *call)
{
    return find_extreme(call, -1);
}

struct lag_jx_value lag_jx_max(const struct lag_jx_call *call)
{
    return find_extreme(call, 1);
}

struct lag_jx_value lag_jx_percentile(const struct lag_jx_call *call)
{
    struct lag_jx_value list = lag_jx_gather(call->jx, call->node->children[0], call->scope);
    double percent = lag_jx_as_double(lag_jx_number_argument(call, 1));
    LAG_AUTO_VECTOR lag_samples samples = {0};

    if (percent < 0 || percent > PERCENT)
        return lag_jx_fail(call->jx, "a percentile lies between 0 and 100");
    for (size_t i = 0; i < list.count; i++) {
        if (lag_jx_is_number(list.items[i]))
            lag_push(&samples, lag_jx_as_double(list.items[i]));
        else if (list.items[i].type != LAG_JX_NULL)
            refuse_item(call, list.items[i]);
    }
    if (!samples.count)
        return (struct lag_jx_value){0};

    /* Between the greatest numbers of either sign there is none that a double can reach. */
    return lag_jx_calculate(call->jx, LAG_JX_NODE_ADD, lag_jx_integer(0),
                            lag_jx_double(lag_quantile(&samples, percent / PERCENT)));
}

struct grouping {
    const struct lag_jx_call *call;
    struct lag_jx_builder groups; /* each value is at first an index of the lists */
    LAG_VECTOR(lag_jx_values) lists;
    lag_buffer key;
};

static bool add_to_group(struct lag_jx *jx, void *context, struct lag_jx_value item)
{
    struct grouping *grouping = context;
    struct lag_jx_value key = lag_jx_within(grouping->call, 1, item);

    if (key.type > LAG_JX_STRING)
        lag_jx_fail(jx, "a group's key cannot be %s; join its parts with +", lag_jx_describe(key));
    if (lag_jx_failed(jx))
        return false;

    grouping->key.count = 0;
    lag_jx_append_scalar(&grouping->key, key);

    struct lag_jx_value *index = lag_jx_member_at(
        &grouping->groups, lag_jx_text(lag_jx_string(jx, lag_buffer_text(&grouping->key))));
    if (index->type == LAG_JX_NULL) {
        *index = lag_jx_integer((int64_t)grouping->lists.count);
        lag_push(&grouping->lists, (lag_jx_values){0});
    }
    return lag_jx_keep(jx, &grouping->lists.items[index->integer], item);
}

struct lag_jx_value lag_jx_group(const struct lag_jx_call *call)
{
    struct grouping grouping = {call};

    go_through(call, add_to_group, &grouping);
    for (size_t i = 0; i < grouping.lists.count; i++)
        grouping.groups.members.items[i].value = lag_jx_release(call->jx, &grouping.lists.items[i]);

    struct lag_jx_value groups = lag_jx_built(call->jx, &grouping.groups);
    lag_jx_builder_deinit(&grouping.groups);
    free(grouping.lists.items);
    free(grouping.key.items);
    return groups;
}

static bool add_to_schema(struct lag_jx *jx, void *builder, struct lag_jx_value item)
{
    if (item.type != LAG_JX_OBJECT) {
        lag_jx_fail(jx, "schema needs objects, and not %s", lag_jx_describe(item));
        return false;
    }
    for (size_t i = 0; i < item.count; i++) {
        struct lag_jx_value *type = lag_jx_member_at(builder, item.members[i].key);
        struct lag_jx_value value = item.members[i].value;

        /* That the first record lacks a field says nothing of its type. */
        if (type->type != LAG_JX_NULL &&
            (value.type == LAG_JX_NULL || !lag_text_is(lag_jx_text(*type), "null")))
            continue;
        *type = lag_jx_string(jx, lag_text_of(lag_jx_type_name(value)));
        lag_jx_retain(jx, item);
    }
    return true;
}

struct lag_jx_value lag_jx_schema(const struct lag_jx_call *call)
{
    LAG_JX_AUTO_BUILDER struct lag_jx_builder types = {0};
    bool is_streamed = lag_jx_is_streamed(call->node->children[0]);
    struct lag_jx_value whole = is_streamed ? (struct lag_jx_value){0} : lag_jx_argument(call, 0);

    if (is_streamed)
        go_through(call, add_to_schema, &types);
    else if (whole.type == LAG_JX_OBJECT)
        add_to_schema(call->jx, &types, whole);
    else
        lag_jx_each(call->jx, whole, (struct lag_jx_sink){add_to_schema, &types});
    return lag_jx_built(call->jx, &types);
}
