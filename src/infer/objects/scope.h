/*
 * Splits the records into runs, within which small numbers mean one thing each.
 *
 * A run id is a kind of id of which most files name just one value. A path fixes a file's run; a
 * file that names several follows the last one named; a file that names none joins the only run
 * of its nearest folder, if it is of the same time. folders.h divides what is left.
 */
#pragma once

#include "infer/objects/vocabulary.h"
#include "summary/replay.h"

/* Consecutive records of one part. */
struct lag_segment {
    struct lag_replay start;
    uint64_t records;
};

struct lag_scope {
    uint32_t name;      /* its id, or LAG_NONE */
    const char *folder; /* what tells a run without an id from others, or NULL */
    lag_time first;     /* of the files that name only this run */
    lag_time last;
    LAG_VECTOR(struct lag_segment) segments;
    uint64_t records;
};

struct lag_scopes {
    LAG_VECTOR(struct lag_scope) list;
    struct lag_strings folders;
    uint32_t *named_by; /* for each name, the run that it is a name of; or LAG_NONE */
};

void lag_scopes_init(struct lag_scopes *scopes, const struct lag_vocabulary *vocabulary);
void lag_scopes_deinit(struct lag_scopes *scopes);
