#include "cli/messages.h"
#include "cli/value_printer.h"
#include "report/json.h"

enum {
    MOST_PENDING = 64 * 1024,
};

struct printer {
    struct lag_output *output;
    size_t left;
};

static void put_value(struct lag_output *output, struct lag_jx *jx, struct lag_jx_value value,
                      size_t most);

/* The last byte stays, since it says whether a comma is due. */
static void flush_if_full(struct lag_output *output)
{
    if (!output->stream || output->pending.count < MOST_PENDING)
        return;

    char last = output->pending.items[--output->pending.count];
    end_progress();
    lag_output_flush(output);
    lag_append_char(&output->pending, last);
}

static bool put_item(struct lag_jx *jx, void *context, struct lag_jx_value item)
{
    struct printer *printer = context;

    put_value(printer->output, jx, item, SIZE_MAX);
    return --printer->left && !printer->output->error;
}

static void put_parts(struct lag_output *output, struct lag_jx *jx, struct lag_jx_value value,
                      size_t most)
{
    if (lag_jx_is_list(value)) {
        lag_json_open(output, NULL, '[');
        lag_jx_each(jx, value, (struct lag_jx_sink){put_item, &(struct printer){output, most}});
    } else {
        lag_json_open(output, NULL, '{');
    }
    for (size_t i = 0; value.type == LAG_JX_OBJECT && i < value.count && !lag_jx_failed(jx); i++) {
        lag_json_key(output, value.members[i].key);
        put_value(output, jx, value.members[i].value, SIZE_MAX);
    }

    /* What a failure has cut short must not pass for whole. */
    if (!lag_jx_failed(jx))
        lag_json_close(output, lag_jx_is_list(value) ? ']' : '}');
}

static void put_value(struct lag_output *output, struct lag_jx *jx, struct lag_jx_value value,
                      size_t most)
{
    if (value.type == LAG_JX_STRING) {
        lag_json_text(output, NULL, lag_jx_text(value));
    } else if (value.type < LAG_JX_STRING) {
        lag_json_begin_value(output);
        lag_jx_append_scalar(&output->pending, value);
    } else {
        if (lag_jx_descend(jx))
            put_parts(output, jx, value, most);
        jx->depth--;
    }
    flush_if_full(output);
}

void print_value_as_json(struct lag_output *output, struct lag_jx *jx, struct lag_jx_value value,
                         size_t most)
{
    put_value(output, jx, value, most);
    end_progress();

    /* Of an answer that failed, only what has gone out already is seen. */
    if (lag_jx_failed(jx))
        output->pending.count = 0;
    else
        lag_end_line(output);
}
