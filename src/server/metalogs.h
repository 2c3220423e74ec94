/* A log in custody as a value of JX: what the manifest keeps of it, and its messages as a stream.
 */
#pragma once

#include "pipeline/query/library.h"
#include "server/server.h"

/* What evaluates questions on a server. It can read no path and no URL, and must not be moved. */
struct lag_answerer {
    struct lag_server *server;
    struct lag_reading_options options;
    struct lag_account account;
    struct lag_library library;
    struct lag_masker masker;
    struct lag_jx jx;
};

void lag_answerer_init(struct lag_answerer *answerer, struct lag_server *server);
void lag_answerer_deinit(struct lag_answerer *answerer);

/*
 * Null if there is no such log. With `holds_lists`, long lists are streams that know their place,
 * so that an answer can name them and leave them here.
 */
struct lag_jx_value lag_make_held_metalog(struct lag_answerer *answerer, const struct lag_uuid *id,
                                          bool holds_lists);
