/* The value of a query, for a person. */
#pragma once

#include "jx/jx.h"
#include "report/output.h"

/* A list of objects is a table, and anything else an outline. */
void print_value(struct lag_output *output, struct lag_jx *jx, struct lag_jx_value value,
                 size_t most);
