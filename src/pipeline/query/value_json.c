#include "pipeline/query/value_json.h"

#include "base/units.h"
#include "report/json.h"

enum {
    MOST_PENDING = 64 * 1024,
};

struct printer {
    struct lag_output *output;
    const struct lag_value_form *form;
    size_t left;
    bool is_cut;
};

static void put_value(struct printer *printer, struct lag_jx *jx, struct lag_jx_value value);

/* The last byte stays, since it says whether a comma is due. */
static void flush_if_full(const struct printer *printer, struct lag_jx *jx)
{
    struct lag_output *output = printer->output;
    size_t most = printer->form->most_bytes;

    if (most && output->pending.count > most)
        lag_jx_fail(jx, "the answer is over %s; select less, or count it",
                    lag_say_size((double)most).text);
    if (!output->stream || output->pending.count < MOST_PENDING)
        return;

    char last = output->pending.items[--output->pending.count];
    if (printer->form->before_flush)
        printer->form->before_flush();
    lag_output_flush(output);
    lag_append_char(&output->pending, last);
}

static void put_inner_value(const struct printer *outer, struct lag_jx *jx,
                            struct lag_jx_value value)
{
    struct lag_output *output = outer->output;

    if (value.type != LAG_JX_STREAM || !value.stream->url || !outer->form->is_for_client) {
        put_value(&(struct printer){output, outer->form, SIZE_MAX}, jx, value);
        return;
    }
    lag_json_open(output, NULL, '{');
    lag_json_open(output, LAG_HELD_LIST_KEY, '{');
    lag_json_string(output, "url", value.stream->url);
    lag_json_string(output, "key", value.stream->key);
    lag_json_close(output, '}');
    lag_json_close(output, '}');
}

/* A client is told whether there was more, which costs the search for one more item. */
static bool put_item(struct lag_jx *jx, void *context, struct lag_jx_value item)
{
    struct printer *printer = context;

    printer->is_cut = !printer->left;
    if (printer->is_cut)
        return false;
    put_inner_value(printer, jx, item);

    /* Part of it is written, so it can no longer be left out. */
    jx->failure.costs_only_item = false;
    return (--printer->left || printer->form->is_for_client) && !printer->output->error;
}

static void put_parts(struct printer *printer, struct lag_jx *jx, struct lag_jx_value value)
{
    struct lag_output *output = printer->output;

    lag_json_open(output, NULL, lag_jx_is_list(value) ? '[' : '{');
    if (lag_jx_is_list(value))
        lag_jx_each(jx, value, (struct lag_jx_sink){put_item, printer});
    for (size_t i = 0; value.type == LAG_JX_OBJECT && i < value.count && !lag_jx_failed(jx); i++) {
        lag_json_key(output, value.members[i].key);
        put_inner_value(printer, jx, value.members[i].value);
    }

    /* What a failure has cut short must not pass for whole. */
    if (!lag_jx_failed(jx))
        lag_json_close(output, lag_jx_is_list(value) ? ']' : '}');
}

static void put_value(struct printer *printer, struct lag_jx *jx, struct lag_jx_value value)
{
    struct lag_output *output = printer->output;

    if (value.type == LAG_JX_STRING) {
        lag_json_text(output, NULL, lag_jx_text(value));
    } else if (value.type < LAG_JX_STRING) {
        lag_json_begin_value(output);
        (printer->form->is_for_client ? lag_jx_append_typed_scalar
                                      : lag_jx_append_scalar)(&output->pending, value);
    } else {
        if (lag_jx_descend(jx))
            put_parts(printer, jx, value);
        jx->depth--;
    }
    flush_if_full(printer, jx);
}

bool lag_write_value_json(struct lag_output *output, struct lag_jx *jx, struct lag_jx_value value,
                          const struct lag_value_form *form)
{
    struct printer printer = {output, form, form->most_items};

    put_value(&printer, jx, value);
    return printer.is_cut;
}
