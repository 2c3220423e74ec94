/* Where a server listens, and by which URL it is known. */
#pragma once

#include "server/server.h"

/* Fills in the server's URLs, certificate and key. Any address but loopback needs TLS, or its
 * waiver. */
struct lag_error *lag_listen(struct lag_server *server, int *ret);
