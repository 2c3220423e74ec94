/* The table of functions, and the checking of their arguments. */
#include "jx/functions.h"

#include <limits.h>

static const struct lag_jx_function functions[] = {
    {"basename", "path, suffix?", 1, 2, lag_jx_basename},
    {"capture", "text, regex", 2, 2, lag_jx_capture},
    {"ceil", "number", 1, 1, lag_jx_ceil},
    {"default", "expression, fallback", 2, 2, lag_jx_default},
    {"dirname", "path", 1, 1, lag_jx_dirname},
    {"distinct", "list", 1, 1, .each = lag_jx_distinct},
    {"escape", "text", 1, 1, lag_jx_escape},
    {"eval", "expression, object", 2, 2, lag_jx_eval},
    {"fetch", "path", 1, 1, lag_jx_fetch},
    {"findings", "path", 1, 1, lag_jx_findings},
    {"floor", "number", 1, 1, lag_jx_floor},
    {"format", "format, values...", 1, UINT_MAX, lag_jx_format},
    {"group", "list, key", 2, 2, lag_jx_group},
    {"items", "object", 1, 1, lag_jx_items},
    {"join", "list, separator?", 1, 2, lag_jx_join},
    {"keys", "object", 1, 1, lag_jx_keys},
    {"len", "list", 1, 1, lag_jx_len},
    {"like", "text, regex", 2, 2, lag_jx_like},
    {"listdir", "folder", 1, 1, lag_jx_listdir},
    {"max", "list, expression?", 1, 2, lag_jx_max},
    {"min", "list, expression?", 1, 2, lag_jx_min},
    {"number", "text", 1, 1, lag_jx_number},
    {"objects", "path", 1, 1, lag_jx_objects},
    {"percentile", "list, percent", 2, 2, lag_jx_percentile},
    {"project", "list, expression", 2, 2, .each = lag_jx_project},
    {"range", "from?, to, step?", 1, 3, .each = lag_jx_range},
    {"requests", "path", 1, 1, lag_jx_requests},
    {"reverse", "list", 1, 1, lag_jx_reverse},
    {"round", "number, places?", 1, 2, lag_jx_round},
    {"schema", "list", 1, 1, lag_jx_schema},
    {"select", "list, test", 2, 2, .each = lag_jx_select},
    {"sort", "list, key?", 1, 2, lag_jx_sort},
    {"sum", "list, expression?", 1, 2, lag_jx_sum},
    {"template", "text, object?", 1, 2, lag_jx_template},
    {"values", "object", 1, 1, lag_jx_values_of},
    {"walk", "start, test?", 1, 2, .each = lag_jx_walk},
    {"where", "list, test", 2, 2, .each = lag_jx_select},
};

const char *lag_jx_function_name(size_t index)
{
    return index < LAG_COUNT_OF(functions) ? functions[index].name : NULL;
}

const char *lag_jx_function_parameters(size_t index)
{
    return functions[index].parameters;
}

static void refuse_name(struct lag_jx *jx, struct lag_text name)
{
    const size_t most_edits = 2;
    const char *nearest = NULL;
    size_t least = most_edits + 1;

    for (size_t i = 0; i < LAG_COUNT_OF(functions); i++) {
        size_t edits = lag_edit_distance(name, lag_text_of(functions[i].name));

        nearest = edits < least ? functions[i].name : nearest;
        least = LAG_MIN(least, edits);
    }
    lag_jx_fail(jx, "there is no function '%.*s'%s%s%s", LAG_TEXT_ARGS(name),
                nearest ? "; did you mean " : "", nearest ?: "", nearest ? "?" : "");
}

static bool is_written_as_pattern(const struct lag_jx_node *node)
{
    struct lag_text text = lag_jx_text(node->value);

    return node->value.type == LAG_JX_STRING &&
           (lag_text_contains(text, ".*") || lag_text_starts_with(text, "^") ||
            lag_text_starts_with(text, "*"));
}

/* The dissertation has like(regex, text). Only a constant that looks like a pattern shows that. */
static void prepare_search(struct lag_jx *jx, struct lag_jx_node *call)
{
    const struct lag_jx_node *first = call->children[0];

    if (call->function->give == lag_jx_like && is_written_as_pattern(first) &&
        call->children[1]->kind != LAG_JX_NODE_CONSTANT) {
        call->children[0] = call->children[1];
        call->children[1] = first;
    }
    call->children[1] = lag_jx_as_pattern(jx, call->children[1]);
}

void lag_jx_resolve_call(struct lag_jx *jx, struct lag_jx_node *call)
{
    for (size_t i = 0; i < LAG_COUNT_OF(functions); i++) {
        if (lag_text_is(call->text, functions[i].name))
            call->function = &functions[i];
    }
    if (!call->function)
        refuse_name(jx, call->text);
    else if (call->child_count < call->function->least || call->child_count > call->function->most)
        lag_jx_fail(jx, "it is called as %s(%s)", call->function->name, call->function->parameters);
    else if (call->function->give == lag_jx_like || call->function->give == lag_jx_capture)
        prepare_search(jx, call);
}

static void refuse_argument(const struct lag_jx_call *call, size_t index, struct lag_jx_value given,
                            const char *wanted)
{
    lag_jx_fail(call->jx, "%s needs %s here, and not %s", call->node->function->name, wanted,
                lag_jx_describe(given));
    lag_jx_locate(call->jx, call->node->children[index]->position);
}

struct lag_jx_value lag_jx_typed_argument(const struct lag_jx_call *call, size_t index,
                                          enum lag_jx_type type)
{
    struct lag_jx_value value = lag_jx_argument(call, index);
    struct lag_jx_value empty = {type};

    if (value.type == type)
        return value;
    refuse_argument(call, index, value, lag_jx_describe(empty));
    return type == LAG_JX_STRING ? lag_jx_string(call->jx, lag_text_of("")) : empty;
}

struct lag_jx_value lag_jx_number_argument(const struct lag_jx_call *call, size_t index)
{
    struct lag_jx_value value = lag_jx_argument(call, index);

    if (!lag_jx_is_number(value))
        refuse_argument(call, index, value, "a number");
    return lag_jx_is_number(value) ? value : lag_jx_integer(0);
}

struct lag_jx_value lag_jx_within(const struct lag_jx_call *call, size_t index,
                                  struct lag_jx_value item)
{
    if (item.type != LAG_JX_OBJECT)
        return lag_jx_fail(call->jx,
                           "%s needs a list of objects, and this one has %s; for other items write "
                           "[x for x in list if ...]",
                           call->node->function->name, lag_jx_describe(item));
    return lag_jx_evaluate(call->jx, call->node->children[index],
                           &(struct lag_jx_scope){call->scope, item});
}
