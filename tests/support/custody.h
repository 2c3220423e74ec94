/* Shell functions for tests of one server, which is named S and so has the folder S. */
#pragma once

#include "support/servers.h"

/* A script stops at its first failure. The comments in custody.c say what it may call. */
const char *with_custody(const char *script);

#define expect(script, output) assert_string_equal(with_custody(script), output)

/* Kills the server, and starts it with these flags. */
void restart(const char *flags);
