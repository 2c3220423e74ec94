/* JX beside the data. */
#include "net/listing.h"
#include "pipeline/query/value_json.h"
#include "server/metalogs.h"
#include "server/routes/routes.h"

void lag_serve_metalog(struct lag_http_call *call)
{
    LAG_CLEANUP(lag_answerer_deinit) struct lag_answerer answerer;

    lag_catch_up(call->server->keeper);
    lag_answerer_init(&answerer, call->server);

    struct lag_jx_value metalog = lag_make_held_metalog(&answerer, &call->id, false);
    lag_write_value_json(&call->answer, &answerer.jx, metalog,
                         &(struct lag_value_form){SIZE_MAX, .is_for_client = true});
    lag_end_line(&call->answer);
    if (metalog.type == LAG_JX_NULL)
        lag_refuse(call, MHD_HTTP_NOT_FOUND, LAG_NO_SUCH_LOG);
    else if (lag_jx_failed(&answerer.jx))
        lag_refuse(call, MHD_HTTP_INTERNAL_SERVER_ERROR, "%s", answerer.jx.failure.message);
}

static void put_value(struct lag_http_call *call, struct lag_jx *jx, struct lag_text expression,
                      struct lag_jx_value metalog)
{
    struct lag_output *output = &call->answer;
    struct lag_value_form form = {SIZE_MAX, call->server->options.client.answer_limit, true};
    struct lag_jx_member subject = {lag_text_of(LAG_JX_SUBJECT), metalog};
    size_t start = output->pending.count;

    lag_json_key(output, lag_text_of("value"));
    lag_write_value_json(output, jx,
                         lag_jx_run_lazily(jx, expression, lag_jx_object(jx, &subject, 1)), &form);
    if (!lag_jx_failed(jx))
        return;

    output->pending.count = start;
    lag_json_string(output, "error", jx->failure.message);
    if (jx->failure.is_absence)
        lag_json_flag(output, "is_absence", true);
}

static void answer_one(struct lag_http_call *call, struct lag_answerer *answerer,
                       struct lag_text expression, struct lag_text written_id)
{
    struct lag_jx *jx = &answerer->jx;
    struct lag_arena before = jx->passing;
    struct lag_uuid id;
    struct lag_jx_value metalog = lag_parse_uuid(written_id, &id)
                                      ? lag_make_held_metalog(answerer, &id, true)
                                      : (struct lag_jx_value){0};

    __atomic_add_fetch(&call->server->questions, 1, __ATOMIC_RELAXED);
    lag_json_open(&call->answer, NULL, '{');
    if (metalog.type == LAG_JX_NULL)
        lag_json_flag(&call->answer, "is_gone", true);
    else
        put_value(call, jx, expression, metalog);
    lag_json_end_item(&call->answer);
    lag_arena_rewind(&jx->passing, before);
}

void lag_serve_questions(struct lag_http_call *call)
{
    const struct lag_json_node *body = lag_json_body(call);
    LAG_CLEANUP(lag_answerer_deinit) struct lag_answerer answerer;

    lag_catch_up(call->server->keeper);
    lag_answerer_init(&answerer, call->server);
    __atomic_add_fetch(&call->server->query_requests, 1, __ATOMIC_RELAXED);
    lag_json_each (question, lag_json_get(body, "questions")) {
        LAG_AUTO_FREE char *expression =
            lag_text_in_body(lag_json_get_text(question, "expression"));

        lag_json_each (id, lag_json_get(question, "logs")) {
            if (!lag_is_within_limits(call, answerer.jx.deadline))
                return;
            answer_one(call, &answerer, lag_text_of(expression), id->text);
        }
    }
}
