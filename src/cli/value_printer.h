/* The value of a query, as JSON or for a person. */
#pragma once

#include "jx/jx.h"
#include "report/output.h"

/* On one line. Streams are read as they are printed. `most` cuts a list short. */
void print_value_as_json(struct lag_output *output, struct lag_jx *jx, struct lag_jx_value value,
                         size_t most);

/* A list of objects is a table, and anything else an outline. */
void print_value(struct lag_output *output, struct lag_jx *jx, struct lag_jx_value value,
                 size_t most);
