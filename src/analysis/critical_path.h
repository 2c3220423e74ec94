/* The chain of spans that each root waited for, and what each operation holds of those chains. */
#pragma once

#include "model/path.h"

/* Leaves the types of request empty. */
void lag_find_critical_paths(const struct lag_run *run, struct lag_paths *ret);

/* Groups the paths by the operation of their roots, and shares out time and variance. */
void lag_find_request_types(struct lag_paths *paths);

/* The groups of a type's requests that have the same path, each measured as a type is. */
void lag_split_by_path(const struct lag_paths *paths, const struct lag_request_type *type,
                       lag_request_types *ret);

/* Lays all the paths over each other, as a flame graph does. */
void lag_fold_paths(const struct lag_paths *paths, lag_frames *ret);
