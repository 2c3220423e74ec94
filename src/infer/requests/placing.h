/* What the steps of placing share. */
#pragma once

#include "infer/requests/stitching.h"

enum {
    LAG_LEAST_CONSTANT_TEXT = 5,
    LAG_MOST_TIES = 16,
};

/* For each record, the sites that fit its text equally well. */
struct lag_ties {
    lag_indexes lists;   /* each led by its length */
    uint32_t *of_record; /* where its list begins */
};

static inline struct lag_slice lag_tied_sites(const struct lag_ties *ties, uint32_t list)
{
    return list == LAG_NONE ? (struct lag_slice){0}
                            : lag_slice_of(&ties->lists, list + 1, ties->lists.items[list]);
}

/* Gives each record that has any sites the likeliest of them. */
void lag_break_ties(struct lag_stitching *stitching, const struct lag_ties *ties);
