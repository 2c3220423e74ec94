/* Following a file that someone else writes. The copy's size is all the state that there is. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Whether the original still starts with the copy. Not so once it was truncated or written anew. */
bool lag_copy_continues(int original, int copy);

/*
 * Appends at most `most` bytes of what the copy lacks, and says how many. Returns 0 or an errno;
 * the copy is a true start of the original either way.
 */
int lag_copy_growth(int original, int copy, uint64_t most, uint64_t *ret);
