/*
 * Sorting more items than memory holds. Items are runs of bytes; past a budget they go to a
 * scratch file in sorted batches, which are merged on the way out.
 */
#pragma once

#include "base/error.h"
#include "base/text.h"

/* No two items may compare as equal. */
typedef int lag_item_order(struct lag_text a, struct lag_text b, void *context);

/* Returns whether to go on. The item is borrowed for the call. */
typedef bool lag_item_visitor(void *context, struct lag_text item);

struct lag_sorter *lag_sorter_create(size_t budget, lag_item_order *order, void *context);
void lag_sorter_destroy(struct lag_sorter *sorter);

/* A failure to spill is reported by lag_sorter_drain(). */
void lag_sorter_add(struct lag_sorter *sorter, struct lag_text item);
struct lag_error *lag_sorter_drain(struct lag_sorter *sorter, lag_item_visitor *visit,
                                   void *context);
