#include "infer/sessions/sessionizer.h"

#include "base/parallel.h"

enum {
    /* Fewer are not worth starting a thread for. */
    LEAST_RECORDS_FOR_THREADS = 512,
};

/* A watermark that leaps is followed in steps, so that not all sessions are in memory twice. */
#define LONGEST_STEP (100 * LAG_MILLISECOND)

struct round {
    struct lag_sessionizer *sessionizer;
    lag_time ended_after;
    unsigned parts;
};

void lag_sessionizer_init(struct lag_sessionizer *sessionizer, struct lag_session_rules rules)
{
    *sessionizer = (struct lag_sessionizer){rules, .watermark = LAG_NO_TIME};
    for (size_t i = 0; i < LAG_SESSION_SHARDS; i++)
        sessionizer->shards[i].rules = &sessionizer->rules;
}

static void forget_closed(struct lag_closed_sessions *closed)
{
    lag_for_each (bytes, &closed->spent)
        free(*bytes);
    closed->spent.count = 0;
    closed->list.count = 0;
    closed->nodes.count = 0;
}

static void shard_deinit(struct lag_shard *shard)
{
    forget_closed(&shard->closed);
    lag_for_each (open, &shard->slots) {
        free(open->events.items);
        free(open->bytes.items);
    }
    free(shard->arrivals.items);
    free(shard->slots.items);
    free(shard->free_slots.items);
    free(shard->alarms.items);
    free(shard->closed.list.items);
    free(shard->closed.nodes.items);
    free(shard->closed.entries.items);
    free(shard->closed.spent.items);
    lag_map_deinit(&shard->slot_of_hash);
}

void lag_sessionizer_deinit(struct lag_sessionizer *sessionizer)
{
    for (size_t i = 0; i < LAG_SESSION_SHARDS; i++)
        shard_deinit(&sessionizer->shards[i]);
    free(sessionizer->closed.items);
}

/* A thread keeps to the same shards, and so to its own cache and its own heap. */
static void run_shards(void *context, size_t part)
{
    const struct round *round = context;
    struct lag_sessionizer *sessionizer = round->sessionizer;

    for (size_t i = part; i < LAG_SESSION_SHARDS; i += round->parts) {
        forget_closed(&sessionizer->shards[i].closed);
        lag_shard_take_arrivals(&sessionizer->shards[i]);
        lag_shard_close_due(&sessionizer->shards[i], sessionizer->watermark, round->ended_after);
    }
}

static int compare_closed(const void *a, const void *b, void *context)
{
    const struct lag_session *left = *(const struct lag_session *const *)a;
    const struct lag_session *right = *(const struct lag_session *const *)b;

    return LAG_COMPARE(left->end, right->end) ?: lag_text_compare(left->id, right->id) ?: LAG_COMPARE(left, right);
}

static void gather_closed(struct lag_sessionizer *sessionizer)
{
    sessionizer->closed.count = 0;
    for (size_t i = 0; i < LAG_SESSION_SHARDS; i++) {
        struct lag_closed_sessions *closed = &sessionizer->shards[i].closed;
        size_t first_node = 0;

        lag_for_each (session, &closed->list) {
            session->nodes = session->node_count ? &closed->nodes.items[first_node] : NULL;
            first_node += session->node_count;
            lag_push(&sessionizer->closed, session);
        }
    }
    lag_sort(&sessionizer->closed, compare_closed, NULL);
}

static lag_time first_alarm(const struct lag_sessionizer *sessionizer)
{
    lag_time first = LAG_END_OF_TIME;

    for (size_t i = 0; i < LAG_SESSION_SHARDS; i++) {
        if (sessionizer->shards[i].alarms.count)
            first = LAG_MIN(first, sessionizer->shards[i].alarms.items[0].due);
    }
    return first;
}

bool lag_sessionizer_run_round(struct lag_sessionizer *sessionizer, lag_time watermark,
                               lag_time ended_after, unsigned threads)
{
    size_t arrivals = 0;

    for (size_t i = 0; i < LAG_SESSION_SHARDS; i++)
        arrivals += sessionizer->shards[i].arrivals.count;
    threads =
        arrivals < LEAST_RECORDS_FOR_THREADS ? 1 : LAG_MIN(threads, (unsigned)LAG_SESSION_SHARDS);

    lag_time first = first_alarm(sessionizer);
    bool leaps = first < watermark && first + LONGEST_STEP < watermark;

    sessionizer->watermark =
        LAG_MAX(sessionizer->watermark, leaps ? first + LONGEST_STEP : watermark);
    lag_parallel_for(threads, threads, run_shards,
                     &(struct round){sessionizer, ended_after, threads});
    gather_closed(sessionizer);
    return leaps;
}

size_t lag_open_session_count(const struct lag_sessionizer *sessionizer)
{
    size_t count = 0;

    for (size_t i = 0; i < LAG_SESSION_SHARDS; i++)
        count += sessionizer->shards[i].slot_of_hash.count;
    return count;
}
