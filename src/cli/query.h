/* What the query command and its prompt share. */
#pragma once

#include "cli/command.h"
#include "jx/jx.h"

struct querying {
    struct session *session;
    struct lag_jx jx;
    struct lag_jx_builder variables;
    bool is_partial; /* some server did not answer */
};

/* Prints the value, or for "NAME = EXPRESSION" keeps it. Returns false after telling of a failure.
 */
bool answer(struct querying *querying, struct lag_text source);

/* Given those before the line. While one is open, and no string is, the query goes on. */
long open_brackets_after(long depth, struct lag_text line);

/* Reads queries from the terminal until its end. */
void run_prompt(struct querying *querying);
