/* The value of a query as JSON. Streams are read as they are written. */
#pragma once

#include "jx/jx.h"
#include "report/output.h"

/* What stands for a list that a server holds: {"$list": {"url": ..., "key": ...}}. */
#define LAG_HELD_LIST_KEY "$list"

struct lag_value_form {
    size_t most_items;  /* of the outermost list */
    size_t most_bytes;  /* that may be pending; 0 for any number */
    bool is_for_client; /* held lists inside it are only named, and doubles look like doubles */
    void (*before_flush)(void); /* or NULL */
};

/* After a failure the value is left unclosed. Returns whether a list was cut short. */
bool lag_write_value_json(struct lag_output *output, struct lag_jx *jx, struct lag_jx_value value,
                          const struct lag_value_form *form);
