/* Joins the segments that share the value of a key, on any node. */
#include "base/statistics.h"
#include "infer/requests/stitching.h"

#define LONGEST_WAIT_FOR_AN_ID_TO_RETURN LAG_MINUTE

enum {
    COARSE_PERCENT = 30,
    MOST_SEGMENTS_BETWEEN = 16,
};

struct occurrence {
    uint64_t value;
    lag_time time;
    uint32_t segment;
    uint32_t site;
};

typedef LAG_VECTOR(struct occurrence) occurrences;

uint32_t lag_leader_of(struct lag_stitching *stitching, uint32_t segment)
{
    struct lag_segment *segments = stitching->segments.items;

    while (segments[segment].leader != segment) {
        segments[segment].leader = segments[segments[segment].leader].leader;
        segment = segments[segment].leader;
    }
    return segment;
}

static uint64_t value_in(const struct lag_stitching *stitching, uint32_t leader, uint32_t key)
{
    return lag_key_value(stitching, lag_map_get(&stitching->holder_of, lag_pair(leader, key)), key);
}

static uint32_t keys_before(uint32_t key)
{
    return key < LAG_MOST_KEYS ? (1U << key) - 1 : UINT32_MAX;
}

/* By the most trusted key that both have. */
static bool differ(const struct lag_stitching *stitching, uint32_t first, uint32_t second,
                   uint32_t key)
{
    const struct lag_segment *segments = stitching->segments.items;
    uint32_t shared = segments[first].keys & segments[second].keys & keys_before(key);

    return shared && value_in(stitching, first, (uint32_t)__builtin_ctz(shared)) !=
                         value_in(stitching, second, (uint32_t)__builtin_ctz(shared));
}

bool lag_unite(struct lag_stitching *stitching, uint32_t first, uint32_t second, uint32_t key)
{
    struct lag_segment *segments = stitching->segments.items;
    uint32_t one = lag_leader_of(stitching, first);
    uint32_t other = lag_leader_of(stitching, second);
    uint32_t leader = LAG_MIN(one, other);
    uint32_t follower = LAG_MAX(one, other);

    if (differ(stitching, leader, follower, key))
        return false;
    for (uint32_t rest = segments[follower].keys & ~segments[leader].keys; rest; rest &= rest - 1) {
        uint32_t missing = (uint32_t)__builtin_ctz(rest);

        lag_map_at(&stitching->holder_of, lag_pair(leader, missing),
                   lag_map_get(&stitching->holder_of, lag_pair(follower, missing)));
    }
    segments[leader].keys |= segments[follower].keys;
    segments[follower].leader = leader;
    return true;
}

static int compare_occurrences(const void *a, const void *b, void *context)
{
    const struct occurrence *left = a;
    const struct occurrence *right = b;

    return LAG_COMPARE(left->value, right->value)
               ?: LAG_COMPARE(left->time, right->time) ?: LAG_COMPARE(left->segment, right->segment);
}

static void list_occurrences(const struct lag_stitching *stitching, uint32_t key, occurrences *ret)
{
    for (uint32_t segment = 0; segment < stitching->segments.count; segment++) {
        if (!(stitching->segments.items[segment].own_keys >> key & 1))
            continue;

        uint32_t holder = lag_map_get(&stitching->holder_of, lag_pair(segment, key));
        const struct lag_placed_record *record = &stitching->requests->records.items[holder];
        lag_push(ret, (struct occurrence){lag_key_value(stitching, holder, key), record->time,
                                          segment, record->site});
    }
    lag_sort(ret, compare_occurrences, NULL);
}

/* An id is in use again when, after a long wait, its first statement prints it again. */
static size_t end_of_use(const occurrences *all, size_t first)
{
    const struct occurrence *items = all->items;
    size_t end = first + 1;

    while (end < all->count && items[end].value == items[first].value &&
           (items[end].site != items[first].site || items[end - 1].time == LAG_NO_TIME ||
            items[end].time - items[end - 1].time <= LONGEST_WAIT_FOR_AN_ID_TO_RETURN))
        end++;
    return end;
}

/* Which of the requests that are known by better keys has a value. */
struct ownership {
    uint32_t owner; /* a leader; LAG_NONE if none has it */
    bool is_shared; /* not even two thirds of those uses are the owner's */
};

static bool has_better_key(const struct lag_stitching *stitching, uint32_t leader, uint32_t key)
{
    return stitching->segments.items[leader].keys & keys_before(key);
}

/* Others may mention an alias in passing, so the owner is found by a majority vote. */
static struct ownership find_owner(struct lag_stitching *stitching, const struct occurrence *uses,
                                   size_t count, uint32_t key)
{
    uint32_t owner = LAG_NONE;
    size_t lead = 0;
    size_t votes = 0;
    size_t voters = 0;

    for (size_t i = 0; i < count; i++) {
        uint32_t leader = lag_leader_of(stitching, uses[i].segment);

        if (!has_better_key(stitching, leader, key))
            continue;
        owner = lead ? owner : leader;
        lead = differ(stitching, owner, leader, key) ? lead - 1 : lead + 1;
        voters++;
    }
    for (size_t i = 0; voters && i < count; i++) {
        uint32_t leader = lag_leader_of(stitching, uses[i].segment);

        votes += has_better_key(stitching, leader, key) && !differ(stitching, owner, leader, key);
    }
    return (struct ownership){owner, votes * 3 < voters * 2};
}

/* As a session is to its requests. */
static bool is_coarse(struct lag_stitching *stitching, const occurrences *all, uint32_t key)
{
    size_t owned = 0;
    size_t shared = 0;

    for (size_t first = 0, end = 0; first < all->count; first = end) {
        end = end_of_use(all, first);

        struct ownership ownership = find_owner(stitching, &all->items[first], end - first, key);
        owned += ownership.owner != LAG_NONE;
        shared += ownership.is_shared;
    }
    return lag_at_least(shared, owned, COARSE_PERCENT);
}

/* A value that is no alias of one request still joins the segments that have nothing better. */
static void join_uses(struct lag_stitching *stitching, const struct occurrence *uses, size_t count,
                      uint32_t key, bool coarse)
{
    struct ownership ownership = find_owner(stitching, uses, count, key);
    bool is_alias = !coarse && !ownership.is_shared;
    uint32_t first = is_alias ? ownership.owner : LAG_NONE;

    for (size_t i = 0; i < count; i++) {
        uint32_t leader = lag_leader_of(stitching, uses[i].segment);

        if (!is_alias && (has_better_key(stitching, leader, key) ||
                          !lag_reading_of(stitching, uses[i].site, key)->is_distinct))
            continue;
        first = first == LAG_NONE ? leader : first;
        lag_unite(stitching, first, leader, key);
    }
}

static void join_by_key(struct lag_stitching *stitching, uint32_t key)
{
    LAG_AUTO_VECTOR occurrences all = {0};

    list_occurrences(stitching, key, &all);

    bool coarse = stitching->keys.items[key].is_minor || is_coarse(stitching, &all, key);
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        end = end_of_use(&all, first);
        join_uses(stitching, &all.items[first], end - first, key, coarse);
    }
}

/* Where the call graph has a gap, one request before and after a stretch speaks for it. */
static void join_between(struct lag_stitching *stitching)
{
    struct lag_segment *segments = stitching->segments.items;
    uint32_t last = LAG_NONE;

    for (uint32_t next = 0; next < stitching->segments.count; next++) {
        uint32_t leader = lag_leader_of(stitching, next);
        uint32_t thread = lag_record_in_order(stitching, segments[next].first)->thread;

        if (!segments[leader].keys)
            continue;

        bool encloses = last != LAG_NONE && next - last <= MOST_SEGMENTS_BETWEEN &&
                        lag_leader_of(stitching, last) == leader &&
                        lag_record_in_order(stitching, segments[last].first)->thread == thread &&
                        stitching->requests->threads.items[thread].name != LAG_NONE;
        while (encloses && ++last < next) {
            lag_unite(stitching, leader, last, LAG_MOST_KEYS);
            segments[last].join = LAG_JOIN_BETWEEN;
        }
        last = next;
    }
}

void lag_join_by_keys(struct lag_stitching *stitching)
{
    for (uint32_t key = 0; key < stitching->keys.count && key < LAG_MOST_KEYS; key++)
        join_by_key(stitching, key);
    join_between(stitching);
}
