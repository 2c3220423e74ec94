/*
 * Objects from plain logs, after Stitch (Zhao and others, OSDI 2016): ids are typed by their shape
 * and the words around them, types are related by the records they share, and each id becomes a
 * span. docs/objects.md gives the rules.
 */
#pragma once

#include "infer/objects/scope.h"

/* What a run is to have besides its spans. */
struct lag_extras {
    bool marks;
    bool reasons;
};

/* Fills `ret` with one run. Runs may be inferred at the same time on different threads. */
void lag_infer_run(const struct lag_vocabulary *vocabulary, const struct lag_scopes *scopes,
                   uint32_t index, struct lag_extras extras, struct lag_run *ret);
