/* Exporters send again what was not acknowledged, and Zipkin's send one span in pieces. */
#include "infer/traces/steps.h"

enum {
    /* A call has a client and a few servers at most. */
    MOST_SHARING_AN_ID = 16,
};

/* Servers come after their client. Ties go by the order of reading. */
static int compare_members(const void *a, const void *b, void *context)
{
    const struct lag_reported_span *left = *(struct lag_reported_span *const *)a;
    const struct lag_reported_span *right = *(struct lag_reported_span *const *)b;
    int order = LAG_COMPARE(left->id, right->id);

    order = order ?: LAG_COMPARE(left->role == LAG_CALL_SERVER, right->role == LAG_CALL_SERVER);
    return order ?: LAG_COMPARE(left, right);
}

static bool are_one_span(const struct lag_reported_span *a, const struct lag_reported_span *b)
{
    if (a->role && b->role && a->role != b->role)
        return false;
    return a->emitter == b->emitter || (a->role != LAG_CALL_SERVER && b->role != LAG_CALL_SERVER);
}

static void copy_tags(struct lag_tagging *tagging, struct lag_tag_range range)
{
    for (uint32_t i = 0; i < range.count; i++) {
        struct lag_tag tag = tagging->tags.items[range.first + i];

        lag_push(&tagging->tags, tag);
    }
}

static void join_tags(struct lag_tagging *tagging, struct lag_tag_range *into,
                      struct lag_tag_range from)
{
    /* Further fragments then only add their own. */
    if (into->first + into->count != lag_next_tag(tagging)) {
        uint32_t first = lag_next_tag(tagging);

        copy_tags(tagging, *into);
        into->first = first;
    }
    copy_tags(tagging, from);
    into->count += from.count;
}

static void join(struct lag_reported_span *into, const struct lag_reported_span *from,
                 struct lag_tagging *tagging, struct lag_repairs *repairs)
{
    if (into->start == from->start && into->end == from->end && into->name == from->name &&
        into->tags.count == from->tags.count) {
        lag_note_repair(repairs, LAG_REPAIR_DUPLICATE, from->place);
        return;
    }

    if (into->end == LAG_NO_TIME && from->start != LAG_NO_TIME) {
        into->start = from->start;
        into->end = from->end;
        into->place = from->place;
        into->emitter = from->emitter;
    }
    if (!lag_strings_text(&tagging->words, into->name).size)
        into->name = from->name;
    into->parent = into->parent ?: from->parent;
    into->role = into->role ?: from->role;
    into->failed |= from->failed;
    join_tags(tagging, &into->tags, from->tags);
}

static struct lag_reported_span *find_twin(struct lag_reported_span *const *kept, size_t count,
                                           const struct lag_reported_span *span)
{
    for (size_t back = 1; back <= count && kept[count - back]->id == span->id; back++) {
        if (are_one_span(kept[count - back], span) || back == MOST_SHARING_AN_ID)
            return kept[count - back];
    }
    return NULL;
}

void lag_join_fragments(struct lag_trace_members *members, struct lag_tagging *tagging,
                        struct lag_repairs *repairs)
{
    size_t kept = 0;

    lag_sort(members, compare_members, NULL);
    for (size_t i = 0; i < members->count; i++) {
        struct lag_reported_span *twin = find_twin(members->items, kept, members->items[i]);

        if (twin)
            join(twin, members->items[i], tagging, repairs);
        else
            members->items[kept++] = members->items[i];
    }
    members->count = kept;
}
