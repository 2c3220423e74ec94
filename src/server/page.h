/* The server's web page, which the build makes from web/server/. */
#pragma once

#include "base/text.h"

/* One HTML document with its own content security policy. It holds no data and no token. */
extern const struct lag_text lag_server_page;
