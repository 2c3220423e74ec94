/*
 * Sending the question to the data (TLQ, chapter 8).
 *
 * All that a query wants of a log on a server is a question: an expression over that one metalog.
 * Each is asked once. The first that has no answer starts the scouting: the query is tried from the
 * top, items that need an answer are skipped, and their questions are sent together. That repeats
 * for each hop along links, after which the real evaluation finds all at hand.
 *
 * A sink may describe itself as a stage. Whoever would pass it a log, or a list in one, adds as
 * many stages to the question as a server can work out, and passes the answer to the sink after
 * those.
 */
#pragma once

#include "jx/evaluation.h"

enum lag_jx_stage_kind {
    LAG_JX_STAGE_SELECT,
    LAG_JX_STAGE_PROJECT,
    LAG_JX_STAGE_LOOP,
    LAG_JX_STAGE_COUNT, /* the last of its kind: it is given the count, and no items */
    LAG_JX_STAGE_HEAD,  /* likewise the last: it is given only the first items */
};

struct lag_jx_stage {
    enum lag_jx_stage_kind kind;
    const struct lag_jx_node *node; /* the test, the expression or the `for` */
    const struct lag_jx_scope *scope;
    struct lag_jx_sink next;
    int64_t *count; /* to add to, or of the first items */

    /* What the sink would have noted itself; or NULL. */
    bool *has_begun;
    bool *goes_on;
};

/* Whether it is the URL of one log, and there are servers to ask. */
bool lag_jx_is_held_log(const struct lag_jx *jx, struct lag_text url);

struct lag_jx_value lag_jx_ask(struct lag_jx *jx, struct lag_text url, const char *expression);

/* The items of a list that a server holds, from `first` on and before `end`. */
struct lag_jx_value lag_jx_ask_for_slice(struct lag_jx *jx, const struct lag_jx_stream *list,
                                         int64_t first, int64_t end);

/* Passes on the log's metalog, or what the sink's stages make of it. Returns whether to go on. */
bool lag_jx_pass_held_log(struct lag_jx *jx, struct lag_text url, struct lag_jx_sink sink);

/* Likewise for whatever that call gives, if it is one of `fetch`. */
bool lag_jx_pass_fetched(struct lag_jx *jx, const struct lag_jx_node *call,
                         const struct lag_jx_scope *scope, struct lag_jx_sink sink);

/* Fails as a question does that has to wait. */
void lag_jx_postpone(struct lag_jx *jx);

/*
 * Wraps the expression of a list in the stage, with the values of the names that it uses. False if
 * a server could not work it out, and the text is then as it was.
 */
bool lag_jx_spell_stage(const struct lag_jx_stage *stage, lag_buffer *list);

void lag_jx_spell_string(lag_buffer *into, struct lag_text text);

void lag_jx_forget_failed_answers(struct lag_jx_asking *asking);
void lag_jx_asking_deinit(struct lag_jx_asking *asking);
