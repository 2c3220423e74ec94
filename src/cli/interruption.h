/* Ctrl-C and SIGTERM, for commands that have something to finish first. A second one ends the
 * program. */
#pragma once

#include <stdbool.h>

void catch_interruptions(void);
bool was_interrupted(void);
