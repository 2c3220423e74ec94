/* What many sessions add up to: those of one epoch, or all. */
#pragma once

#include "base/map.h"
#include "model/session.h"

enum {
    /* The first is for under a millisecond, and each later one reaches twice as far. */
    LAG_DURATION_BINS = 32,
};

struct lag_counted_text {
    char *text;
    size_t size;
    uint64_t hash;
    uint64_t count;
    uint64_t bridged; /* for calls: those across a transaction without records */
};

/* Past a bound the rarer half is forgotten, so that memory stays flat. A zeroed one is empty. */
struct lag_ranking {
    LAG_VECTOR(struct lag_counted_text) entries;
    struct lag_map entry_of_hash;
    uint64_t shortfall; /* by which any count may be too low */
};

/* Zeroed totals are those of nothing. */
struct lag_session_totals {
    uint64_t sessions;
    uint64_t records;
    uint64_t transactions;
    uint64_t trees;
    uint64_t missing_ancestors;
    uint64_t missing_siblings;
    uint64_t early_children;
    uint64_t closed_early;
    uint64_t session_durations[LAG_DURATION_BINS];
    uint64_t tree_durations[LAG_DURATION_BINS];
    struct lag_ranking signatures;
    struct lag_ranking calls; /* a caller, a NUL and a callee */
};

/* The text is copied if it is new. The result holds until the next call. */
struct lag_counted_text *lag_ranking_entry(struct lag_ranking *ranking, struct lag_text text);

/* Commonest first. */
void lag_order_ranking(struct lag_ranking *ranking);

static inline const char *lag_callee_of(const struct lag_counted_text *call)
{
    return call->text + strlen(call->text) + 1;
}

/* Where a bin ends. */
static inline lag_time lag_duration_bin_limit(size_t bin)
{
    return LAG_MILLISECOND << bin;
}

void lag_add_session_totals(struct lag_session_totals *into,
                            const struct lag_session_totals *totals);

/* Leaves them zeroed. */
void lag_session_totals_deinit(struct lag_session_totals *totals);
