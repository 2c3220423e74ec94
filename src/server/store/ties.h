/*
 * Links that may cross servers. A log offers its own id, and a worker's log the worker's id. A
 * child seeks its parent's, and a manager its workers'. Whoever offers a key is linked to all who
 * seek it. A catalog hears of all ties, and passes on to each member those that meet its own.
 */
#pragma once

#include "server/store/store.h"

struct lag_tie {
    struct lag_uuid log;
    uint64_t key;
    bool is_offer;
    bool is_gone;
    const char *type; /* of the log */
    int64_t server;   /* its row; 0 for this one */
};

/* Within a change. A tie that is new or changed gets the next number. */
void lag_keep_tie(struct lag_store *store, const struct lag_tie *tie);

uint64_t lag_key_of(const struct lag_uuid *id);

/* `url` is NULL for a log on this server. The strings are borrowed for the call. */
typedef void lag_link_found(void *context, const struct lag_uuid *id, const char *type,
                            const char *url);

/* In order of id, but for a parent of which no more is known. */
void lag_each_link(struct lag_store *store, const struct lag_stored_log *entry,
                   lag_link_found *found, void *context);
