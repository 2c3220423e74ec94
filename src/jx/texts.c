/* Functions that make strings. */
#include <libgen.h>

#include "jx/functions.h"

static void append_double(lag_buffer *into, char conversion, double number)
{
    size_t start = into->count;

    if (lag_to_lower(conversion) == 'e')
        lag_append_format(into, "%e", number);
    else if (lag_to_lower(conversion) == 'f')
        lag_append_format(into, "%f", number);
    else
        lag_append_format(into, "%g", number);
    for (size_t i = start; lag_is_upper(conversion) && i < into->count; i++)
        into->items[i] = into->items[i] == 'e' ? 'E' : into->items[i];
}

static void append_converted(const struct lag_jx_call *call, char conversion, size_t index,
                             lag_buffer *into)
{
    if (!lag_is_one_of(conversion, "sdieEfFgG"))
        lag_jx_fail(call->jx, "format knows %%s, %%d, %%i, %%e, %%f, %%g and %%%%, without widths; "
                              "round() cuts digits");
    else if (index >= call->node->child_count)
        lag_jx_fail(call->jx, "format has more places than values");
    else if (lag_is_one_of(conversion, "sdi"))
        lag_jx_append_scalar(
            into,
            lag_jx_typed_argument(call, index, conversion == 's' ? LAG_JX_STRING : LAG_JX_INTEGER));
    else
        append_double(into, conversion, lag_jx_typed_argument(call, index, LAG_JX_DOUBLE).number);
}

struct lag_jx_value lag_jx_format(const struct lag_jx_call *call)
{
    struct lag_text format = lag_jx_text_argument(call, 0);
    LAG_AUTO_VECTOR lag_buffer text = {0};
    size_t next = 1;

    for (size_t i = 0; i < format.size && lag_jx_has_room(call->jx, text.count); i++) {
        if (format.data[i] != '%' || format.data[++i] == '%')
            lag_append_char(&text, format.data[i]);
        else
            append_converted(call, format.data[i], next++, &text);
    }
    if (next < call->node->child_count)
        return lag_jx_fail(call->jx, "format has more values than places");
    return lag_jx_string(call->jx, lag_buffer_text(&text));
}

/* Returns the text after the name. */
static struct lag_text append_named(struct lag_jx *jx, const struct lag_jx_scope *scope,
                                    struct lag_text rest, lag_buffer *into)
{
    if (!lag_text_has(rest, '}')) {
        lag_jx_fail(jx, "the template has a { without its }; write {{ for the sign itself");
        return rest;
    }

    struct lag_text name = lag_text_split(&rest, '}');
    const struct lag_jx_value *value = lag_jx_look_up(jx, scope, name);

    if (value && (lag_jx_is_number(*value) || value->type == LAG_JX_STRING))
        lag_jx_append_scalar(into, *value);
    else if (value)
        lag_jx_fail(jx, "a template takes strings and numbers, and %.*s is %s", LAG_TEXT_ARGS(name),
                    lag_jx_describe(*value));
    return rest;
}

struct lag_jx_value lag_jx_template(const struct lag_jx_call *call)
{
    struct lag_text rest = lag_jx_text_argument(call, 0);
    struct lag_jx_scope scope = {call->scope};
    LAG_AUTO_VECTOR lag_buffer text = {0};

    if (call->node->child_count > 1)
        scope.names = lag_jx_typed_argument(call, 1, LAG_JX_OBJECT);
    while (rest.size && lag_jx_has_room(call->jx, text.count)) {
        char c = rest.data[0];
        bool is_doubled = lag_is_one_of(c, "{}") && rest.data[1] == c;

        rest = lag_text_skip(rest, 1 + is_doubled);
        if (c == '{' && !is_doubled)
            rest = append_named(call->jx, scope.names.type ? &scope : call->scope, rest, &text);
        else if (c == '}' && !is_doubled)
            lag_jx_fail(call->jx,
                        "the template has a } without its {; write }} for the sign itself");
        else
            lag_append_char(&text, c);
    }
    return lag_jx_string(call->jx, lag_buffer_text(&text));
}

struct joining {
    struct lag_text separator;
    lag_buffer text;
    size_t count;
};

static bool join_item(struct lag_jx *jx, void *context, struct lag_jx_value item)
{
    struct joining *joining = context;

    if (item.type != LAG_JX_STRING) {
        lag_jx_fail(jx, "join needs strings, and not %s; \"\" + x makes one",
                    lag_jx_describe(item));
        return false;
    }
    if (joining->count++)
        lag_append(&joining->text, joining->separator);
    lag_append(&joining->text, lag_jx_text(item));
    return lag_jx_has_room(jx, joining->text.count * 2);
}

struct lag_jx_value lag_jx_join(const struct lag_jx_call *call)
{
    struct joining joining = {call->node->child_count > 1 ? lag_jx_text_argument(call, 1)
                                                          : lag_text_of(" ")};

    lag_jx_iterate(call->jx, call->node->children[0], call->scope,
                   (struct lag_jx_sink){join_item, &joining});

    struct lag_jx_value joined = lag_jx_string(call->jx, lag_buffer_text(&joining.text));
    free(joining.text.items);
    return joined;
}

struct lag_jx_value lag_jx_basename(const struct lag_jx_call *call)
{
    LAG_AUTO_FREE char *path = lag_duplicate(lag_jx_text_argument(call, 0).data);
    const char *suffix = call->node->child_count > 1 ? lag_jx_text_argument(call, 1).data : "";
    struct lag_text name = lag_text_of(basename(path));

    if (name.size > strlen(suffix) && lag_text_ends_with(name, suffix))
        name.size -= strlen(suffix);
    return lag_jx_string(call->jx, name);
}

struct lag_jx_value lag_jx_dirname(const struct lag_jx_call *call)
{
    LAG_AUTO_FREE char *path = lag_duplicate(lag_jx_text_argument(call, 0).data);

    return lag_jx_string(call->jx, lag_text_of(dirname(path)));
}

struct lag_jx_value lag_jx_escape(const struct lag_jx_call *call)
{
    struct lag_text plain = lag_jx_text_argument(call, 0);
    LAG_AUTO_VECTOR lag_buffer text = {0};

    if (!lag_jx_has_room(call->jx, plain.size * 4))
        return (struct lag_jx_value){0};
    lag_append_char(&text, '"');
    for (size_t i = 0; i < plain.size; i++) {
        lag_append_string(&text, lag_is_one_of(plain.data[i], "\"\\$`") ? "\\" : "");
        lag_append_char(&text, plain.data[i]);
    }
    lag_append_char(&text, '"');
    return lag_jx_string(call->jx, lag_buffer_text(&text));
}
