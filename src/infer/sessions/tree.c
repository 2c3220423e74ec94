/* The tree of a closed session. Only nodes with records and their ancestors are made; implied
 * siblings are counts. */
#include "infer/sessions/sessionizer.h"

enum {
    BYTE_BITS = 8,
};

struct builder {
    struct lag_closed_sessions *closed;
    struct lag_session *session;
    const char *bytes;
    size_t first_node;
    uint32_t chain[LAG_DEEPEST_TRANSACTION]; /* from a root to the last node */
    uint32_t depth;
};

static struct lag_text transaction_of(const char *bytes, const struct lag_session_event *event)
{
    return (struct lag_text){bytes + event->texts, event->transaction_size};
}

static struct lag_text service_of(const char *bytes, const struct lag_session_event *event)
{
    return (struct lag_text){bytes + event->texts + event->transaction_size, event->service_size};
}

/* The first bytes of a path decide most comparisons. Other ids come after all paths. */
static uint64_t key_of(const char *bytes, const struct lag_session_event *event)
{
    struct lag_text path = lag_text_head(transaction_of(bytes, event), sizeof(uint64_t) - 1);
    uint64_t key = 0;

    if (!event->is_path)
        return UINT64_MAX;
    for (size_t i = 0; i < path.size; i++)
        key |= (uint64_t)(uint8_t)path.data[i] << (sizeof(key) - 2 - i) * BYTE_BITS;
    return key;
}

static int compare_ids(const struct lag_tree_entry *left, const struct lag_tree_entry *right,
                       const char *bytes)
{
    if (left->key != right->key)
        return left->key < right->key ? -1 : 1;
    if (left->event->is_path && left->event->transaction_size == right->event->transaction_size &&
        left->event->transaction_size < sizeof(left->key))
        return 0;
    return lag_text_compare(transaction_of(bytes, left->event),
                            transaction_of(bytes, right->event));
}

/* The events lie in order of time. */
static int compare_entries(const void *a, const void *b, void *bytes)
{
    const struct lag_tree_entry *left = a;
    const struct lag_tree_entry *right = b;

    return compare_ids(left, right, bytes) ?: LAG_COMPARE(left->event, right->event);
}

static struct lag_transaction *node_at(const struct builder *builder, uint32_t index)
{
    return &builder->closed->nodes.items[builder->first_node + index];
}

static uint32_t add_node(struct builder *builder, uint32_t parent, uint32_t position)
{
    uint32_t index = builder->session->node_count++;
    struct lag_transaction node = {
        parent, LAG_NONE, index + 1, position, .start = LAG_NO_TIME, .end = LAG_NO_TIME};

    if (parent != LAG_NONE) {
        struct lag_transaction *upper = node_at(builder, parent);
        uint64_t expected =
            upper->children ? upper->last_position + UINT64_C(1) : builder->session->first_position;

        node.caller = upper->records ? parent : upper->caller;
        upper->degree += 1 + position - LAG_MIN(expected, position);
        upper->children++;
        upper->last_position = position;
    }
    lag_push(&builder->closed->nodes, node);
    return index;
}

static void leave_chain(struct builder *builder, uint32_t depth)
{
    while (builder->depth > depth)
        node_at(builder, builder->chain[--builder->depth])->end_of_tree =
            builder->session->node_count;
}

/* Paths come in the order of a walk, so each shares a head with the chain and is new from there on.
 */
static uint32_t add_path(struct builder *builder, struct lag_text path)
{
    uint32_t depth = 0;

    for (; path.size; depth++) {
        uint32_t position = lag_take_position(&path);

        if (depth < builder->depth && node_at(builder, builder->chain[depth])->position == position)
            continue;
        leave_chain(builder, depth);
        builder->chain[depth] =
            add_node(builder, depth ? builder->chain[depth - 1] : LAG_NONE, position);
        builder->depth++;
    }
    builder->session->depth = LAG_MAX(builder->session->depth, depth);
    return builder->chain[depth - 1];
}

static struct lag_transaction *add_transaction(struct builder *builder,
                                               const struct lag_session_event *event)
{
    struct lag_text id = transaction_of(builder->bytes, event);

    if (!event->is_path)
        leave_chain(builder, 0);

    struct lag_transaction *node =
        node_at(builder, event->is_path ? add_path(builder, id) : add_node(builder, LAG_NONE, 0));
    node->name = lag_text_head(id, event->is_path ? 0 : id.size);
    node->start = event->time;
    node->place = event->place;
    builder->session->transactions++;
    return node;
}

/* A session that was split seems to lack its earlier roots, so only those between two others count.
 */
static void count_faults(const struct builder *builder)
{
    struct lag_session *session = builder->session;
    const struct lag_transaction *last_root = NULL;

    for (uint32_t at = 0; at < session->node_count && !node_at(builder, at)->name.size; at++) {
        const struct lag_transaction *node = node_at(builder, at);

        session->missing_ancestors += !node->records;
        session->missing_siblings += node->degree - node->children;
        session->early_children += node->records && node->caller != LAG_NONE &&
                                   node->start < node_at(builder, node->caller)->start;
        if (node->parent != LAG_NONE)
            continue;
        session->roots++;
        session->missing_siblings += last_root ? node->position - last_root->position - 1 : 0;
        last_root = node;
    }
}

static void build_tree(struct builder *builder)
{
    const struct lag_tree_entry *entries = builder->closed->entries.items;
    struct lag_transaction *node = NULL;

    for (size_t i = 0; i < builder->closed->entries.count; i++) {
        if (!node || compare_ids(&entries[i - 1], &entries[i], builder->bytes) != 0)
            node = add_transaction(builder, entries[i].event);
        if (!node->service.size)
            node->service = service_of(builder->bytes, entries[i].event);
        node->end = entries[i].event->time;
        node->records++;
    }
    leave_chain(builder, 0);
    count_faults(builder);
}

void lag_close_session(struct lag_shard *shard, const struct lag_open_session *open, size_t first,
                       size_t end, enum lag_ending ending)
{
    const struct lag_session_event *events = open->events.items;
    struct lag_closed_sessions *closed = &shard->closed;
    struct lag_session session = {
        .id = {open->bytes.items, open->id_size},
        .start = events[first].time,
        .end = events[end - 1].time,
        .place = events[first].place,
        .service = service_of(open->bytes.items, &events[first]),
        .ending = ending,
        .first_position = shard->rules->first_position,
        .records = (uint32_t)(end - first),
    };

    closed->entries.count = 0;
    for (size_t i = first; i < end; i++) {
        if (events[i].transaction_size)
            lag_push(&closed->entries,
                     (struct lag_tree_entry){key_of(open->bytes.items, &events[i]), &events[i]});
    }
    lag_sort_few(closed->entries.items, closed->entries.count, compare_entries, open->bytes.items);

    /* Field by field, since clearing the chain would cost more than a small tree. */
    struct builder builder;
    builder.closed = closed;
    builder.session = &session;
    builder.bytes = open->bytes.items;
    builder.first_node = closed->nodes.count;
    builder.depth = 0;
    build_tree(&builder);
    lag_push(&closed->list, session);
}
