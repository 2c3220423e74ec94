/*
 * The catalog. A member sends it heartbeats with the ties that are new, and gets back those of
 * other servers that meet its own. Each side numbers its ties, so a beat carries only what has
 * changed.
 */
#pragma once

#include "input/codec.h"
#include "server/server.h"
#include "server/store/ties.h"

/* The catalog's memory of when it last heard from whom. */
struct lag_roster *lag_roster_create(struct lag_store *store);
void lag_roster_destroy(struct lag_roster *roster);

/* The texts are borrowed for the call. A member that expired is forgotten after an hour. */
typedef void lag_member_found(void *context, const char *url, const char *name, bool is_expired);
void lag_each_member(struct lag_roster *roster, lag_member_found *found, void *context);

/* It fails, and says whose fault that is, if the beat is malformed or cannot be kept. */
struct lag_error *lag_answer_heartbeat(struct lag_server *server, struct lag_text request,
                                       lag_buffer *into, bool *is_malformed);

/* The member's side: a thread. The first beat is sent before it returns. */
struct lag_error *lag_start_heart(struct lag_server *server, struct lag_heart **ret);
void lag_stop_heart(struct lag_heart *heart);

/* For the two sides. All is read as well as written, and strings are owned. */

struct lag_told_server {
    struct lag_uuid id;
    char *url;
    char *name;
};

struct lag_told_tie {
    struct lag_tie tie; /* its server is an index into those of the beat */
    char *type;
};

/* A heartbeat, or the answer to one. */
struct lag_beat {
    LAG_VECTOR(struct lag_told_server) servers; /* the sender is the first */
    LAG_VECTOR(struct lag_told_tie) ties;
    lag_time lease;
    uint64_t cursor; /* the catalog's last tie that the member has been told about */
};

void lag_code_beat(struct lag_codec *codec, struct lag_beat *beat);
void lag_beat_deinit(struct lag_beat *beat);

void lag_add_own_server(const struct lag_server *server, struct lag_beat *beat);

/* From a row of log, key, is_offer, is_gone and type. */
void lag_add_told_tie(struct lag_beat *beat, const struct lag_rows *rows, uint32_t server);

/* Within a change. Returns the row of the sender. */
int64_t lag_keep_beat(struct lag_store *store, const struct lag_beat *beat);
