/* The open sessions of one shard, and the alarms that say when to look at each again. */
#include "infer/sessions/sessionizer.h"

enum {
    FIRST_BYTES = 128,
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

static uint32_t open_slot(struct lag_shard *shard, const struct lag_session_record *record)
{
    if (!shard->free_slots.count) {
        lag_push(&shard->free_slots, (uint32_t)shard->slots.count);
        lag_push(&shard->slots, (struct lag_open_session){0});
    }

    uint32_t slot = shard->free_slots.items[--shard->free_slots.count];
    struct lag_open_session *open = &shard->slots.items[slot];

    *open = (struct lag_open_session){record->hash, LAG_END_OF_TIME, record->id_size};
    lag_reserve(&open->bytes, FIRST_BYTES);
    lag_append(&open->bytes, (struct lag_text){record->texts, record->id_size});
    shard->memory += memory_of(open);
    return slot;
}

/* Copies what is left into new memory, since the sessions just closed borrow the old. */
static void drop_events(struct lag_shard *shard, uint32_t slot, size_t count)
{
    struct lag_open_session *open = &shard->slots.items[slot];
    struct lag_open_session rest = {open->hash, LAG_END_OF_TIME, open->id_size};

    if (count < open->events.count)
        lag_append(&rest.bytes, (struct lag_text){open->bytes.items, open->id_size});
    for (size_t i = count; i < open->events.count; i++) {
        struct lag_session_event event = open->events.items[i];
        struct lag_text texts = {open->bytes.items + event.texts,
                                 (size_t)event.transaction_size + event.service_size};

        event.texts = (uint32_t)rest.bytes.count;
        lag_append(&rest.bytes, texts);
        lag_push(&rest.events, event);
    }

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
    const struct lag_session_event *left = a;
    const struct lag_session_event *right = b;

    return LAG_COMPARE(left->time, right->time) ?: lag_place_compare(left->place, right->place);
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

    lag_push(&open->events, (struct lag_session_event){
                                record->time, record->place, (uint32_t)open->bytes.count,
                                record->transaction_size, record->is_path, record->service_size});
    lag_append(&open->bytes,
               (struct lag_text){record->texts + record->id_size,
                                 (size_t)record->transaction_size + record->service_size});
    shard->memory += memory_of(open) - before;

    /* Once a stretch has settled, a new record can only make it longer. */
    if (!open->settled && record->time + shard->rules->gap < open->due)
        set_alarm(shard, slot, record->time + shard->rules->gap);
    if (open->events.count >= shard->rules->most_records || open->bytes.count > INT32_MAX)
        close_early(shard, slot, LAG_ENDED_BY_SIZE);
}

void lag_shard_take_arrivals(struct lag_shard *shard)
{
    lag_for_each (record, &shard->arrivals)
        add_record(shard, *record);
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

        if (slot != LAG_NONE)
            look_at(shard, slot, watermark, ended_after, LAG_ENDED_BY_INPUT);
    }
}
