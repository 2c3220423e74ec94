/* Regular expressions, each compiled once. */
#include "jx/functions.h"

/* As in POSIX, a dot is any character, also in a message of several lines. */
#define DOT_MATCHES_ALL "(?s)"

enum {
    MOST_PATTERNS_KEPT = 1000,
};

void lag_jx_forget_patterns(struct lag_jx *jx)
{
    lag_for_each (pattern, &jx->compiled) {
        lag_match_destroy(pattern->match);
        lag_regex_destroy(pattern->regex);
    }
    lag_vector_deinit(&jx->compiled);
    lag_strings_deinit(&jx->patterns);
    jx->patterns = (struct lag_strings){0};
}

/* As a plain string "\d+" is "d+", which would quietly find something else. */
const struct lag_jx_node *lag_jx_as_pattern(struct lag_jx *jx, const struct lag_jx_node *node)
{
    LAG_AUTO_VECTOR lag_buffer doubled = {0};
    LAG_AUTO_VECTOR lag_buffer plain = {0};

    if (node->value.type != LAG_JX_STRING)
        return node;
    for (const char *at = node->text.data + 1; at + 1 < lag_text_end(node->text); at++) {
        if (*at == '\\')
            lag_append_string(&doubled, lag_is_one_of(*++at, "\\\"/u") ? "\\" : "\\\\");
        lag_append_char(&doubled, *at);
    }
    lag_jx_unescape(lag_buffer_text(&doubled), &plain);

    struct lag_jx_node *pattern = lag_arena_take(jx->arena, sizeof(*pattern));
    *pattern = *node;
    pattern->value = lag_jx_string(jx, lag_buffer_text(&plain));
    return pattern;
}

/* It is first compiled as it was written, so that an error has the right column. */
static struct lag_regex *compile(struct lag_jx *jx, struct lag_text text)
{
    LAG_AUTO_FREE char *pattern = lag_format(DOT_MATCHES_ALL "%s", text.data);
    struct lag_regex *regex = NULL;
    struct lag_error *error = lag_regex_create(text.data, &regex);

    lag_regex_destroy(regex);
    regex = NULL;
    error = error ?: lag_regex_create(pattern, &regex);
    if (!error)
        return regex;
    lag_jx_fail(jx, "the pattern is wrong: %s of it%s", error->message,
                text.data[0] == '*' ? "; it is no shell pattern, so write .* for *" : "");
    lag_error_destroy(error);
    return NULL;
}

/* NULL if it finds nothing. A null text, as of a field that a record lacks, has nothing to find. */
static const struct lag_jx_pattern *search(const struct lag_jx_call *call)
{
    struct lag_jx *jx = call->jx;
    struct lag_jx_value subject = lag_jx_argument(call, 0);
    struct lag_text written = lag_jx_text_argument(call, 1);
    uint32_t index = lag_strings_find(&jx->patterns, written);

    if (subject.type != LAG_JX_STRING && subject.type != LAG_JX_NULL)
        lag_jx_fail(jx, "%s needs a string, and not %s", call->node->function->name,
                    lag_jx_describe(subject));
    if (index == LAG_NONE && !lag_jx_failed(jx)) {
        struct lag_regex *regex = compile(jx, written);

        if (!regex) {
            lag_jx_locate(jx, call->node->children[1]->position);
            return NULL;
        }
        if (jx->compiled.count == MOST_PATTERNS_KEPT)
            lag_jx_forget_patterns(jx);
        index = lag_intern(&jx->patterns, written);
        lag_push(&jx->compiled, (struct lag_jx_pattern){regex, lag_match_create(regex)});
    }
    if (lag_jx_failed(jx) || subject.type == LAG_JX_NULL)
        return NULL;

    const struct lag_jx_pattern *pattern = &jx->compiled.items[index];
    if (lag_match_find(pattern->match, lag_jx_text(subject), 0))
        return pattern;
    if (lag_match_gave_up(pattern->match))
        lag_jx_fail(jx, "the pattern backtracks without end; avoid a repeat within a repeat");
    return NULL;
}

struct lag_jx_value lag_jx_like(const struct lag_jx_call *call)
{
    return lag_jx_boolean(search(call));
}

struct lag_jx_value lag_jx_capture(const struct lag_jx_call *call)
{
    const struct lag_jx_pattern *pattern = search(call);
    LAG_JX_AUTO_BUILDER struct lag_jx_builder named = {0};
    LAG_AUTO_VECTOR lag_jx_values groups = {0};

    if (!pattern)
        return (struct lag_jx_value){0};

    unsigned count = lag_regex_group_count(pattern->regex);
    for (unsigned group = count > 0; group <= count; group++) {
        struct lag_text text = lag_match_group(pattern->match, group);
        const char *name = lag_regex_group_name(pattern->regex, group);

        lag_push(&groups, text.data ? lag_jx_string(call->jx, text) : (struct lag_jx_value){0});
        if (!name)
            continue;

        struct lag_jx_value *member =
            lag_jx_member_at(&named, lag_jx_text(lag_jx_string(call->jx, lag_text_of(name))));
        *member = text.data ? lag_last(&groups) : *member;
    }
    return named.members.count ? lag_jx_built(call->jx, &named)
                               : lag_jx_array(call->jx, groups.items, groups.count);
}
