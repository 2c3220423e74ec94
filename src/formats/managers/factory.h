/*
 * The configuration of work_queue_factory and vine_factory: a JSON object that they read again
 * whenever it changes. Only the limits on workers are edited, and all other bytes are kept.
 */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* The limit that the user set stays under this key, which the factory ignores. */
#define LAG_FACTORY_CEILING_KEY "lagstitch-max-workers"

struct lag_factory_config {
    lag_buffer text;
    double most_workers; /* by the user, or by the factory's default */
    double worker_cores; /* or 0 */
};

/* Takes a copy of the text, which may be empty. The name is for messages. */
struct lag_error *lag_read_factory_config(struct lag_text text, const char *name,
                                          struct lag_factory_config *ret);
void lag_factory_config_deinit(struct lag_factory_config *config);

/* Edits the text. Returns the limit that it now has, which is no less than its minimum. */
uint64_t lag_limit_factory(struct lag_factory_config *config, uint64_t workers);
