/* Keeping the configuration file of a factory of workers up to date. */
#pragma once

#include "formats/managers/factory.h"

/* A file that does not exist yet is an empty one. The result is to be deinitialised in any case. */
struct lag_error *lag_load_factory_config(const char *path, struct lag_factory_config *ret);

/* Replaces the file whole or not at all. A link stays a link. */
struct lag_error *lag_save_factory_config(const char *path,
                                          const struct lag_factory_config *config);
