#include "jx/asking.h"

#include "base/uuid.h"

void lag_jx_forget_failed_answers(struct lag_jx_asking *asking)
{
    lag_for_each (question, &asking->questions) {
        question->is_answered &= !question->failure.message;
        free(question->failure.message);
        question->failure = (struct lag_jx_failure){0};
    }
}

void lag_jx_asking_deinit(struct lag_jx_asking *asking)
{
    lag_jx_forget_failed_answers(asking);
    lag_strings_deinit(&asking->texts);
    lag_map_deinit(&asking->index_of);
    free(asking->questions.items);
    free(asking->postponed.items);
}

bool lag_jx_is_held_log(const struct lag_jx *jx, struct lag_text url)
{
    return jx->host.answer && lag_uuid_in_url(url, &(struct lag_uuid){0});
}

void lag_jx_postpone(struct lag_jx *jx)
{
    if (lag_jx_failed(jx))
        return;
    lag_jx_fail(jx, "postponed");
    jx->failure.costs_only_item = true;
}

static void send_postponed(struct lag_jx *jx)
{
    struct lag_jx_asking *asking = &jx->asking;
    LAG_AUTO_VECTOR LAG_VECTOR(struct lag_jx_question *) questions = {0};
    struct lag_arena *arena = jx->arena;

    lag_for_each (index, &asking->postponed) {
        struct lag_jx_question *question = &asking->questions.items[*index];

        if (!question->is_answered)
            lag_push(&questions, question);
        question->is_answered = true;
    }
    asking->postponed.count = 0;

    jx->arena = &jx->lasting;
    jx->host.answer(jx, questions.items, questions.count);
    jx->arena = arena;
}

/* Messages are too many to be read in advance. */
static bool look_into(struct lag_jx *jx, void *context, struct lag_jx_value value)
{
    bool is_held = value.type == LAG_JX_STREAM && value.stream->url &&
                   strcmp(value.stream->key, "messages") != 0;

    if (!jx->asking.is_printed || value.type <= LAG_JX_STRING)
        return true;
    if (lag_jx_descend(jx) && (is_held || value.type == LAG_JX_ARRAY))
        lag_jx_each(jx, value, (struct lag_jx_sink){look_into});
    for (size_t i = 0; value.type == LAG_JX_OBJECT && i < value.count; i++)
        lag_jx_pass(jx, lag_jx_mark(jx), value.members[i].value, (struct lag_jx_sink){look_into});
    jx->depth--;
    return true;
}

/* Whatever fails here will fail again in the real evaluation, which is under way. */
static void try_query(struct lag_jx *jx, const struct lag_jx_node *tree)
{
    struct lag_jx_scope scope = {NULL, jx->asking.variables};
    struct lag_jx_mark mark = lag_jx_mark(jx);
    size_t postponements = jx->asking.postponements;

    jx->asking.is_scouting = true;
    if (lag_jx_is_streamed(tree))
        lag_jx_iterate(jx, tree, &scope, (struct lag_jx_sink){look_into});
    else
        look_into(jx, NULL, lag_jx_evaluate(jx, tree, &scope));
    jx->asking.is_scouting = false;

    jx->asking.postponements = postponements;
    jx->retained = mark.retained;
    lag_arena_rewind(jx->arena, mark.arena);
    lag_jx_forget_failure(jx);
}

static void scout(struct lag_jx *jx)
{
    const struct lag_jx_node *tree = jx->asking.tree;

    jx->asking.tree = NULL;
    while (tree && lag_jx_step(jx)) {
        try_query(jx, tree);
        if (!jx->asking.postponed.count)
            return;
        send_postponed(jx);
    }
}

static uint32_t find_question(struct lag_jx_asking *asking, struct lag_text url,
                              const char *expression)
{
    uint32_t url_id = lag_intern(&asking->texts, url);
    uint32_t expression_id = lag_intern(&asking->texts, lag_text_of(expression));
    uint32_t index = *lag_map_at(&asking->index_of, lag_pair(url_id, expression_id),
                                 (uint32_t)asking->questions.count);

    if (index == asking->questions.count)
        lag_push(&asking->questions,
                 (struct lag_jx_question){lag_string(&asking->texts, url_id),
                                          lag_string(&asking->texts, expression_id)});
    return index;
}

struct lag_jx_value lag_jx_ask(struct lag_jx *jx, struct lag_text url, const char *expression)
{
    struct lag_jx_asking *asking = &jx->asking;

    if (lag_jx_failed(jx))
        return (struct lag_jx_value){0};

    uint32_t index = find_question(asking, url, expression);
    if (!asking->questions.items[index].is_answered && !asking->is_scouting)
        scout(jx);
    if (!asking->questions.items[index].is_answered && !lag_jx_failed(jx)) {
        lag_push(&asking->postponed, index);
        if (asking->is_scouting) {
            asking->postponements++;
            lag_jx_postpone(jx);
        } else {
            send_postponed(jx);
        }
    }

    const struct lag_jx_question *question = &asking->questions.items[index];
    if (question->failure.message && !lag_jx_failed(jx)) {
        jx->failure = question->failure;
        jx->failure.message = lag_duplicate(question->failure.message);
        jx->failure.position = SIZE_MAX;
    }
    return lag_jx_failed(jx) ? (struct lag_jx_value){0} : question->value;
}

/* The answer on its way to the first sink whose work the server has not done. */
struct delivery {
    struct lag_jx_sink sink;
    bool is_count;
    bool goes_on;
};

static bool is_last(const struct lag_jx_stage *stage)
{
    return stage->kind == LAG_JX_STAGE_COUNT || stage->kind == LAG_JX_STAGE_HEAD;
}

static struct delivery push_down(struct lag_jx_sink sink, lag_buffer *list)
{
    while (sink.stage && lag_jx_spell_stage(sink.stage, list)) {
        if (is_last(sink.stage))
            return (struct delivery){sink, sink.stage->kind == LAG_JX_STAGE_COUNT, true};
        if (sink.stage->has_begun)
            *sink.stage->has_begun = true;
        sink = sink.stage->next;
    }
    return (struct delivery){sink, false, true};
}

static bool deliver(struct lag_jx *jx, void *context, struct lag_jx_value item)
{
    struct delivery *delivery = context;

    delivery->goes_on =
        delivery->sink.take(jx, delivery->sink.context, item) || jx->failure.costs_only_item;
    return delivery->goes_on;
}

static bool pass_answer(struct lag_jx *jx, struct lag_text url, struct delivery delivery,
                        const char *expression, struct lag_jx_sink sink)
{
    struct lag_jx_value answer = lag_jx_ask(jx, url, expression);

    if (delivery.is_count)
        *delivery.sink.stage->count += answer.type == LAG_JX_INTEGER ? answer.integer : 0;
    else
        lag_jx_each(jx, answer, (struct lag_jx_sink){deliver, &delivery});

    for (; sink.stage != delivery.sink.stage; sink = sink.stage->next) {
        if (sink.stage->goes_on)
            *sink.stage->goes_on = delivery.goes_on;
    }
    return delivery.goes_on;
}

struct offer {
    struct lag_text url;
    struct lag_jx_sink sink;
};

static bool take_offer(struct lag_jx *jx, void *context, struct lag_jx_value nothing)
{
    const struct offer *offer = context;
    struct lag_jx_sink sink = offer->sink;
    LAG_AUTO_VECTOR lag_buffer list = {0};

    lag_append_string(&list, "[" LAG_JX_SUBJECT "]");

    struct delivery delivery = push_down(sink, &list);
    if (delivery.is_count || delivery.sink.stage != sink.stage)
        return pass_answer(jx, offer->url, delivery, lag_buffer_string(&list), sink);

    struct lag_jx_value metalog = lag_jx_ask(jx, offer->url, LAG_JX_SUBJECT);
    return !lag_jx_failed(jx) && sink.take(jx, sink.context, metalog);
}

bool lag_jx_pass_held_log(struct lag_jx *jx, struct lag_text url, struct lag_jx_sink sink)
{
    return lag_jx_pass(jx, lag_jx_mark(jx), (struct lag_jx_value){0},
                       (struct lag_jx_sink){take_offer, &(struct offer){url, sink}});
}

static void spell_held_list(lag_buffer *into, const struct lag_jx_stream *list)
{
    lag_append_string(into, LAG_JX_SUBJECT "[");
    lag_jx_spell_string(into, lag_text_of(list->key));
    lag_append_char(into, ']');
}

struct lag_jx_value lag_jx_ask_for_slice(struct lag_jx *jx, const struct lag_jx_stream *list,
                                         int64_t first, int64_t end)
{
    LAG_AUTO_VECTOR lag_buffer slice = {0};

    spell_held_list(&slice, list);
    lag_append_format(&slice, "[%lld:%lld]", (long long)LAG_MAX(first, -INT64_MAX),
                      (long long)LAG_MAX(end, -INT64_MAX));

    struct lag_jx_value items = lag_jx_ask(jx, lag_text_of(list->url), lag_buffer_string(&slice));
    return items.type == LAG_JX_ARRAY ? items : (struct lag_jx_value){LAG_JX_ARRAY};
}

static void each_held(struct lag_jx *jx, const struct lag_jx_stream *stream,
                      struct lag_jx_sink sink)
{
    LAG_AUTO_VECTOR lag_buffer list = {0};

    spell_held_list(&list, stream);

    struct delivery delivery = push_down(sink, &list);
    pass_answer(jx, lag_text_of(stream->url), delivery, lag_buffer_string(&list), sink);
}

struct lag_jx_value lag_jx_held_list(struct lag_jx *jx, const char *url, struct lag_text key)
{
    struct lag_jx_stream *stream = lag_arena_take(jx->arena, sizeof(*stream));

    *stream = (struct lag_jx_stream){each_held, url, lag_jx_string(jx, key).bytes};
    return (struct lag_jx_value){LAG_JX_STREAM, .stream = stream};
}
