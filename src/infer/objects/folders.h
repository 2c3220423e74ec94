/*
 * Tells apart runs that print no run id. Time alone never does it: the folders must each hold
 * several logs, follow one another in time, and share no unique id.
 */
#pragma once

#include "infer/objects/vocabulary.h"

/*
 * `paths` has an entry for each source of the summary. For each source in `sources`, sets
 * `folder_of` to the start of its path that names its run, or leaves it empty.
 */
void lag_split_by_folder(const struct lag_vocabulary *vocabulary, char *const *paths,
                         const lag_indexes *sources, struct lag_text *folder_of);

/* The folder above a file or folder, with its final slash; empty at the top. */
struct lag_text lag_parent_folder(struct lag_text path);

/* The deepest folder that is `folder` or above it, and holds the path. */
struct lag_text lag_folder_holding(struct lag_text folder, const char *path);
