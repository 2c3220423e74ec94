/* The open sessions of one shard, and the alarms that say when to look at each again. */
#include "infer/sessions/sessionizer.h"

enum {
    FIRST_BYTES = 256,
    FIRST_EVENTS = 16,
    BATCH_SIZE = 64,
    /* For its slot, its alarms, its place in the map and the allocator's own. */
    MEMORY_OF_A_SLOT = 192,
};

static void set_alarm(struct lag_shard *shard, uint32_t slot, lag_time due)
{
    size_t at = shard->alarms.count;

    shard->slots.items[slot].due = due;
    lag_push(&shard->alarms, (struct lag_alarm){0});
    for (; at && shard->alarms.items[(at - 1) / 2].due > due; at = (at - 1) / 2)
        shard->alarms.items[at] = shard->alarms.items[(at - 1) / 2];
    shard->alarms.items[at] = (struct lag_alarm){due, slot};
}

/* Returns its slot, or LAG_NONE if it was stale. */
static uint32_t take_alarm(struct lag_shard *shard)
{
    struct lag_alarm *alarms = shard->alarms.items;
    struct lag_alarm first = alarms[0];
    size_t count = --shard->alarms.count;
    size_t at = 0;

    for (size_t child = 1; child < count; at = child, child = at * 2 + 1) {
        child += child + 1 < count && alarms[child + 1].due < alarms[child].due;
        if (alarms[child].due >= alarms[count].due)
            break;
        alarms[at] = alarms[child];
    }
    alarms[at] = alarms[count];
    return shard->slots.items[first.slot].due == first.due ? first.slot : LAG_NONE;
}

static size_t memory_of(const struct lag_open_session *open)
{
    return MEMORY_OF_A_SLOT + open->events.capacity * sizeof(*open->events.items) +
           open->bytes.capacity;
}

static struct lag_open_session empty_session(uint64_t hash, uint32_t id_size)
{
    return (struct lag_open_session){.oldest = LAG_END_OF_TIME,
                                     .newest = LAG_NO_TIME,
                                     .due = LAG_END_OF_TIME,
                                     .hash = hash,
                                     .id_size = id_size};
}

/* It doubles its room, since moving the many short sessions costs more than their slack. */
static inline struct lag_session_event *add_event(struct lag_open_session *open, lag_time time,
                                                  struct lag_text texts)
{
    if (open->events.count == open->events.capacity)
        lag_reserve(&open->events, LAG_MAX(open->events.count * 2, (size_t)FIRST_EVENTS));
    if (open->bytes.count + texts.size + LAG_STRIDE > open->bytes.capacity)
        lag_reserve(&open->bytes, (open->bytes.count + texts.size + LAG_STRIDE) * 2);

    struct lag_session_event *event = &open->events.items[open->events.count++];
    event->time = time;
    event->texts = (uint32_t)open->bytes.count;
    lag_copy_strides(open->bytes.items + open->bytes.count, texts.data, texts.size);
    open->bytes.count += texts.size;
    open->oldest = LAG_MIN(open->oldest, time);
    open->newest = LAG_MAX(open->newest, time);
    return event;
}

static void copy_event(struct lag_open_session *into, const struct lag_open_session *from,
                       struct lag_session_event event)
{
    struct lag_text texts = {from->bytes.items + event.texts,
                             (size_t)event.transaction_size + event.service_size};
    struct lag_session_event *copy = add_event(into, event.time, texts);

    event.texts = copy->texts;
    *copy = event;
}

/* No stretch of it can close sooner. Within one gap there is no room for a pause. */
static lag_time earliest_end(const struct lag_open_session *open, lag_time gap)
{
    return (open->newest - open->oldest <= gap ? open->newest : open->oldest) + gap;
}

static uint32_t open_slot(struct lag_shard *shard, const struct lag_session_record *record)
{
    if (!shard->free_slots.count) {
        lag_push(&shard->free_slots, (uint32_t)shard->slots.count);
        lag_push(&shard->slots, (struct lag_open_session){0});
    }

    uint32_t slot = shard->free_slots.items[--shard->free_slots.count];
    struct lag_open_session *open = &shard->slots.items[slot];

    *open = empty_session(record->hash, record->id_size);
    lag_reserve(&open->bytes, FIRST_BYTES);
    lag_append(&open->bytes, (struct lag_text){record->texts, record->id_size});
    shard->memory += memory_of(open);
    return slot;
}

/* Copies what is left into new memory, since the sessions just closed borrow the old. */
static void drop_events(struct lag_shard *shard, uint32_t slot, size_t count)
{
    struct lag_open_session *open = &shard->slots.items[slot];
    struct lag_open_session rest = empty_session(open->hash, open->id_size);

    if (count < open->events.count)
        lag_append(&rest.bytes, (struct lag_text){open->bytes.items, open->id_size});
    for (size_t i = count; i < open->events.count; i++)
        copy_event(&rest, open, open->events.items[i]);

    shard->memory += (rest.events.count ? memory_of(&rest) : 0) - memory_of(open);
    lag_push(&shard->closed.spent, open->bytes.items);
    free(open->events.items);
    *open = rest;
    if (!rest.events.count) {
        lag_map_remove(&shard->slot_of_hash, rest.hash);
        lag_push(&shard->free_slots, slot);
    }
}

static int compare_events(const void *a, const void *b, void *context)
{
    return lag_compare_session_events(a, b);
}

/* Closes each stretch whose gap the watermark has passed. Those that end after `cut` get `ending`.
 */
static void look_at(struct lag_shard *shard, uint32_t slot, lag_time watermark, lag_time cut,
                    enum lag_ending ending)
{
    struct lag_open_session *open = &shard->slots.items[slot];
    struct lag_session_event *events = open->events.items;
    lag_time gap = shard->rules->gap;
    size_t count = open->events.count;
    size_t unsettled = count - open->settled;
    size_t first = 0;
    size_t end = LAG_MAX(open->settled, 1U);

    for (size_t i = 0; i < LAG_MIN(count, (size_t)BATCH_SIZE); i += 2)
        __builtin_prefetch(&events[i]);
    if (open->newest - open->oldest <= gap && open->newest + gap < watermark) {
        lag_close_session(shard, open, 0, count,
                          open->newest + gap >= cut ? ending : LAG_ENDED_BY_GAP);
        drop_events(shard, slot, count);
        return;
    }

    lag_sort_few(events + open->settled, unsettled, compare_events, NULL);
    for (; first < count; first = end++) {
        while (end < count && events[end].time - events[end - 1].time <= gap)
            end++;
        if (events[end - 1].time + gap >= watermark)
            break;
        lag_close_session(shard, open, first, end,
                          events[end - 1].time + gap >= cut ? ending : LAG_ENDED_BY_GAP);
    }

    if (first)
        drop_events(shard, slot, first);
    if (first == count)
        return;
    while (open->settled < end - first && open->events.items[open->settled].time < watermark)
        open->settled++;
    set_alarm(shard, slot, open->events.items[end - first - 1].time + gap);
}

static void close_early(struct lag_shard *shard, uint32_t slot, enum lag_ending ending)
{
    look_at(shard, slot, LAG_END_OF_TIME, LAG_NO_TIME, ending);
}

static void add_record(struct lag_shard *shard, const struct lag_session_record *record)
{
    uint32_t *known = lag_map_at(&shard->slot_of_hash, record->hash, LAG_NONE);

    if (*known == LAG_NONE)
        *known = open_slot(shard, record);

    uint32_t slot = *known;
    struct lag_open_session *open = &shard->slots.items[slot];
    size_t before = memory_of(open);
    struct lag_session_event *event =
        add_event(open, record->time,
                  (struct lag_text){record->texts + record->id_size,
                                    (size_t)record->transaction_size + record->service_size});

    event->place = record->place;
    event->transaction_size = record->transaction_size;
    event->is_path = record->is_path;
    event->service_size = record->service_size;
    shard->memory += memory_of(open) - before;

    /* Once a stretch has settled, a new record can only make it longer. */
    if (!open->settled && earliest_end(open, shard->rules->gap) < open->due)
        set_alarm(shard, slot, earliest_end(open, shard->rules->gap));
    if (open->events.count >= shard->rules->most_records || open->bytes.count > INT32_MAX)
        close_early(shard, slot, LAG_ENDED_BY_SIZE);
}

/* Most of the time would go into waiting for memory, so each step is taken for a batch at once. */
static inline __attribute__((always_inline)) void
fetch_sessions(const struct lag_shard *shard, const struct lag_session_record *const *records,
               size_t count)
{
    const struct lag_open_session *sessions[BATCH_SIZE];
    size_t found = 0;

    for (size_t i = 0; i < count; i++)
        lag_map_prefetch(&shard->slot_of_hash, records[i]->hash);
    for (size_t i = 0; i < count; i++) {
        uint32_t slot = lag_map_get(&shard->slot_of_hash, records[i]->hash);

        if (slot == LAG_NONE)
            continue;
        sessions[found++] = &shard->slots.items[slot];
        __builtin_prefetch(&shard->slots.items[slot].settled);
        __builtin_prefetch(records[i]->texts);
    }
    for (size_t i = 0; i < found; i++) {
        __builtin_prefetch(sessions[i]->events.items + sessions[i]->events.count, 1);
        __builtin_prefetch(sessions[i]->bytes.items + sessions[i]->bytes.count, 1);
    }
}

void lag_shard_take_arrivals(struct lag_shard *shard)
{
    for (size_t i = 0; i < shard->arrivals.count; i++) {
        if (i % BATCH_SIZE == 0)
            fetch_sessions(shard, &shard->arrivals.items[i],
                           LAG_MIN(shard->arrivals.count - i, (size_t)BATCH_SIZE));
        add_record(shard, shard->arrivals.items[i]);
    }
    shard->arrivals.count = 0;

    while (shard->memory > shard->rules->most_memory / LAG_SESSION_SHARDS && shard->alarms.count) {
        uint32_t slot = take_alarm(shard);

        if (slot != LAG_NONE)
            close_early(shard, slot, LAG_ENDED_BY_MEMORY);
    }
}

void lag_shard_close_due(struct lag_shard *shard, lag_time watermark, lag_time ended_after)
{
    while (shard->alarms.count && shard->alarms.items[0].due < watermark) {
        uint32_t slot = take_alarm(shard);

        if (slot == LAG_NONE)
            continue;

        if (shard->alarms.count)
            __builtin_prefetch(&shard->slots.items[shard->alarms.items[0].slot].due);

        lag_time end = earliest_end(&shard->slots.items[slot], shard->rules->gap);
        if (end >= watermark)
            set_alarm(shard, slot, end);
        else
            look_at(shard, slot, watermark, ended_after, LAG_ENDED_BY_INPUT);
    }
}
