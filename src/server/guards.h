/* Who may call: the checks of Host, Origin and the token. */
#pragma once

#include "server/http.h"

/* Refuses the call, unless it passes. Its route may be NULL. */
bool lag_pass_guards(struct lag_http_call *call);

/* In a time that does not depend on where they differ. */
bool lag_is_same_secret(struct lag_text given, const char *secret);
