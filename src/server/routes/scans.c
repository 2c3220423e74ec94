/* The server's share of a scan, and of quoting from it. */
#include "pipeline/remote/digest.h"
#include "pipeline/remote/quoting.h"
#include "server/routes/routes.h"
#include "server/store/progress.h"
#include "server/store/readings.h"

static char *locate(void *store, const struct lag_uuid *id)
{
    return lag_custody_log_path(((struct lag_store *)store)->folder, id);
}

static void recall(void *context, const struct lag_uuid *id, uint64_t size, lag_buffer *into)
{
    struct lag_store *store = context;
    LAG_AUTO_ROWS struct lag_rows rows =
        lag_select(&store->manifest, "SELECT number, progress FROM logs WHERE id = ?",
                   lag_sql_string(id->text));

    if (lag_next_row(&rows) && lag_size_at_progress(lag_column_bytes(&rows, 1)) <= size)
        lag_recall_reading(store, lag_column_integer(&rows, 0), LAG_READING_CHECKPOINT, into);
}

static void serve_by(struct lag_http_call *call, __typeof__(lag_answer_digest) *answer)
{
    struct lag_holder holder = {&call->server->store, locate, recall,
                                call->server->options.threads};

    lag_refuse_if(call, MHD_HTTP_BAD_REQUEST,
                  answer(lag_buffer_text(&call->body), &holder, &call->answer.pending));
}

void lag_serve_digest(struct lag_http_call *call)
{
    serve_by(call, lag_answer_digest);
}

void lag_serve_quotes(struct lag_http_call *call)
{
    serve_by(call, lag_answer_quotes);
}
