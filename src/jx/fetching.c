/* Functions that read outside the query. What they read lasts, and is read once. */
#include "jx/functions.h"

static struct lag_jx_value view(struct lag_jx *jx, enum lag_jx_view kind, struct lag_text path)
{
    LAG_AUTO_FREE char *key = lag_format("%d%s", kind, path.data);
    uint32_t index = lag_strings_find(&jx->viewed, lag_text_of(key));
    struct lag_arena *arena = jx->arena;

    if (index != LAG_NONE)
        return jx->views.items[index];
    if (strlen(path.data) != path.size)
        lag_jx_fail(jx, "a path cannot hold a NUL");
    if (lag_jx_failed(jx))
        return (struct lag_jx_value){0};

    struct lag_arena before = jx->lasting;
    jx->arena = &jx->lasting;

    struct lag_jx_value value = jx->host.view(jx, kind, path.data);
    jx->arena = arena;

    /* What was read in vain would count against every later query at a prompt. */
    if (!lag_jx_has_room(jx, 0)) {
        lag_arena_rewind(&jx->lasting, before);
        return (struct lag_jx_value){0};
    }
    lag_intern(&jx->viewed, lag_text_of(key));
    lag_push(&jx->views, value);
    return value;
}

struct lag_jx_value lag_jx_fetch(const struct lag_jx_call *call)
{
    return view(call->jx, LAG_JX_VIEW_DOCUMENT, lag_jx_text_argument(call, 0));
}

struct lag_jx_value lag_jx_listdir(const struct lag_jx_call *call)
{
    return view(call->jx, LAG_JX_VIEW_NAMES, lag_jx_text_argument(call, 0));
}

struct lag_jx_value lag_jx_objects(const struct lag_jx_call *call)
{
    return view(call->jx, LAG_JX_VIEW_OBJECTS, lag_jx_text_argument(call, 0));
}

struct lag_jx_value lag_jx_requests(const struct lag_jx_call *call)
{
    return view(call->jx, LAG_JX_VIEW_REQUESTS, lag_jx_text_argument(call, 0));
}

struct lag_jx_value lag_jx_findings(const struct lag_jx_call *call)
{
    return view(call->jx, LAG_JX_VIEW_FINDINGS, lag_jx_text_argument(call, 0));
}

struct walk {
    const struct lag_jx_call *call;
    struct lag_strings urls; /* in the order in which they were met */
};

static struct lag_text url_of(struct lag_jx_value value)
{
    const struct lag_jx_value *url = lag_jx_find(value, lag_text_of("url")) ?: &value;

    return url->type == LAG_JX_STRING ? lag_jx_text(*url) : (struct lag_text){0};
}

static bool take_link(struct lag_jx *jx, void *context, struct lag_jx_value link)
{
    struct walk *walk = context;
    const struct lag_jx_call *call = walk->call;
    struct lag_jx_scope scope = {call->scope, link};

    if (url_of(link).data &&
        (call->node->child_count == 1 || lag_jx_test(jx, call->node->children[1], &scope)))
        lag_intern(&walk->urls, url_of(link));
    return true;
}

void lag_jx_walk(const struct lag_jx_call *call, struct lag_jx_sink sink)
{
    struct lag_jx *jx = call->jx;
    struct walk walk = {call};
    struct lag_text start = url_of(lag_jx_argument(call, 0));

    if (start.data)
        lag_intern(&walk.urls, start);
    else
        lag_jx_fail(jx, "walk starts from a path, or from a metalog with its url");
    for (uint32_t next = 0; next < lag_strings_count(&walk.urls); next++) {
        struct lag_jx_value log =
            view(jx, LAG_JX_VIEW_DOCUMENT, lag_strings_text(&walk.urls, next));
        const struct lag_jx_value *links = lag_jx_find(log, lag_text_of("links"));
        struct lag_text own = url_of(log);

        if (!next && lag_jx_is_list(log))
            lag_jx_fail(jx, "walk starts from one log; fetch gives all of %s", start.data);

        /* The start may have been given under another spelling of its path. */
        bool is_respelt = !next && own.data && !lag_text_equal(own, start);
        if (is_respelt)
            next = lag_intern(&walk.urls, own);
        if (!lag_jx_pass(jx, lag_jx_mark(jx), log, sink))
            break;
        if (links)
            lag_jx_each(jx, *links, (struct lag_jx_sink){take_link, &walk});
    }
    lag_strings_deinit(&walk.urls);
}
