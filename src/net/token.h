/* The secret that a server asks of every caller. All of a user's servers share one by default. */
#pragma once

#include "base/error.h"

/* `given`, or $LAGSTITCH_TOKEN_FILE, or the user's own. To be freed; NULL without a home. */
char *lag_token_path(const char *given);

/* A file that others may read is refused. The token is to be freed. */
struct lag_error *lag_read_token(const char *path, char **ret);

/* Makes the file unless it is there. */
struct lag_error *lag_provide_token(const char *path);
