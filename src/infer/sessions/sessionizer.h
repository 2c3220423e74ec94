/*
 * Records to sessions. There is no global order: a record joins its id on arrival, and those of an
 * id are sorted once the watermark says that a pause among them may have lasted the gap. So the
 * open sessions are also the reorder buffer.
 *
 * Ids are shared out among a fixed number of shards, and threads take whole shards.
 */
#pragma once

#include "base/map.h"
#include "model/session.h"

enum {
    LAG_SESSION_SHARDS = 16,
};

struct lag_session_rules {
    lag_time gap;
    uint32_t first_position;
    size_t most_records; /* in a session */
    size_t most_memory;  /* for all open sessions */
};

/* A record within its session. */
struct lag_session_event {
    lag_time time;
    struct lag_place place;
    uint32_t texts; /* where its transaction and service lie among the session's bytes */
    uint16_t transaction_size : 15;
    bool is_path : 1;
    uint16_t service_size;
};

static inline int lag_compare_session_events(const struct lag_session_event *left,
                                             const struct lag_session_event *right)
{
    return LAG_COMPARE(left->time, right->time) ?: lag_place_compare(left->place, right->place);
}

struct lag_open_session {
    LAG_VECTOR(struct lag_session_event) events;
    lag_buffer bytes; /* the id, the texts of the events, and a stride to spare */
    lag_time oldest;
    lag_time newest;
    lag_time due; /* for the next look; LAG_END_OF_TIME if the slot is free */
    uint64_t hash;
    uint32_t id_size;

    /* So many first events are in order, of one session, and behind the watermark. */
    uint32_t settled;
};

struct lag_alarm {
    lag_time due;
    uint32_t slot;
};

/* A transaction's record, for sorting. */
struct lag_tree_entry {
    uint64_t key;
    const struct lag_session_event *event;
};

/* The closed sessions of a round. Until it ends, their `nodes` are unset. */
struct lag_closed_sessions {
    LAG_VECTOR(struct lag_session) list;
    LAG_VECTOR(struct lag_transaction) nodes;
    LAG_VECTOR(struct lag_tree_entry) entries;
    LAG_VECTOR(char *) spent; /* the bytes that they borrow */
};

struct lag_shard {
    const struct lag_session_rules *rules;
    LAG_VECTOR(const struct lag_session_record *) arrivals;
    LAG_VECTOR(struct lag_open_session) slots;
    lag_indexes free_slots;
    struct lag_map slot_of_hash;
    LAG_VECTOR(struct lag_alarm) alarms; /* a heap, in which all but a slot's earliest are stale */
    size_t memory;
    struct lag_closed_sessions closed;
};

/* It must not be moved once it is set up. */
struct lag_sessionizer {
    struct lag_session_rules rules;
    struct lag_shard shards[LAG_SESSION_SHARDS];
    lag_time watermark;
    LAG_VECTOR(const struct lag_session *) closed; /* in the last round, by end and then id */
};

void lag_sessionizer_init(struct lag_sessionizer *sessionizer, struct lag_session_rules rules);
void lag_sessionizer_deinit(struct lag_sessionizer *sessionizer);

/* It must not be behind the last watermark, and must last until the next round has run. */
static inline void lag_sessionizer_add(struct lag_sessionizer *sessionizer,
                                       const struct lag_session_record *record)
{
    __auto_type arrivals = &sessionizer->shards[record->hash % LAG_SESSION_SHARDS].arrivals;

    lag_push(arrivals, record);
}

/*
 * Takes in what was added, and closes what the watermark allows. Returns whether more is due. At
 * the end of the input the watermark is LAG_END_OF_TIME, and `ended_after` the newest time seen;
 * until then that is LAG_END_OF_TIME.
 */
bool lag_sessionizer_run_round(struct lag_sessionizer *sessionizer, lag_time watermark,
                               lag_time ended_after, unsigned threads);

size_t lag_open_session_count(const struct lag_sessionizer *sessionizer);

/* Steps of a round. */
void lag_shard_take_arrivals(struct lag_shard *shard);
void lag_shard_close_due(struct lag_shard *shard, lag_time watermark, lag_time ended_after);

/* The events from `first` to `end` may be in any order. */
void lag_close_session(struct lag_shard *shard, const struct lag_open_session *open, size_t first,
                       size_t end, enum lag_ending ending);
