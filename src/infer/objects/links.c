/* The links besides containment: what each span ran on, which is a retry of which, and the type
 * graph. */
#include "infer/objects/inference.h"

#include "base/statistics.h"

enum {
    COORDINATOR_PERCENT = 95,
    LEAST_WORK_FOR_A_LOG = 2,
    SHORTEST_WORD = 3,
};

static void add_link(struct lag_run *run, uint32_t from, uint32_t to, enum lag_link_kind kind,
                     enum lag_basis basis)
{
    if (from != LAG_NONE && to != LAG_NONE)
        lag_push(&run->links, (struct lag_link){from, to, (uint8_t)kind, (uint8_t)basis});
}

static void add_type_link(struct lag_run *run, uint32_t upper, uint32_t lower,
                          enum lag_link_kind kind, enum lag_basis basis)
{
    lag_push(&run->type_links, (struct lag_type_link){upper, lower, kind, basis});
}

static void link_resource(const struct lag_inference *inference, struct lag_run *run,
                          uint32_t object, const struct lag_life *life, uint32_t span,
                          uint32_t type)
{
    uint32_t resource = lag_resource_of(inference, object, life, type);

    if (resource != LAG_NONE)
        add_link(run, span, lag_object_at(inference, resource)->span, LAG_LINK_RUNS_ON,
                 LAG_BASIS_SHARED_RECORD);
}

static void link_type(const struct lag_inference *inference, struct lag_run *run,
                      const struct lag_object_type *type)
{
    const struct lag_object_type *root = lag_type_at(inference, LAG_RUN_TYPE);

    if (type->container_count)
        add_type_link(run, lag_type_at(inference, type->containers[0].type)->in_run, type->in_run,
                      LAG_LINK_CONTAINS, type->containers[0].basis);
    else if (root->shown && type != root)
        add_type_link(run, root->in_run, type->in_run, LAG_LINK_CONTAINS, LAG_BASIS_SCOPE);

    lag_for_each (resource, &type->resources) {
        add_type_link(run, lag_type_at(inference, *resource)->in_run, type->in_run,
                      LAG_LINK_RUNS_ON, LAG_BASIS_SHARED_RECORD);
        lag_for_each (member, &type->members)
            link_resource(inference, run, *member, lag_life_of(inference, *member),
                          lag_object_at(inference, *member)->span, *resource);
    }
}

static bool is_in_unit(const struct lag_spans *spans, uint32_t span)
{
    return spans->parent[span] != LAG_NONE && spans->kind[spans->parent[span]] == LAG_SPAN_UNIT;
}

static void link_earlier_tries(const struct lag_inference *inference, struct lag_run *run)
{
    lag_for_each (try, &inference->earlier_tries) {
        if (try->span == LAG_NONE)
            continue;

        /* The tries of one id are consecutive spans. Those in a unit are linked with its others. */
        if (lag_was_tried_again(&try->life) && !is_in_unit(&run->spans, try->span))
            add_link(run, try->span + 1, try->span, LAG_LINK_RETRY_OF, LAG_BASIS_ORDER);
        lag_for_each (resource, &lag_type_at(inference, inference->work_type)->resources)
            link_resource(inference, run, try->object, &try->life, try->span, *resource);
    }
}

static int compare_tries(const void *a, const void *b, void *context)
{
    const struct lag_spans *spans = context;
    uint32_t left = *(const uint32_t *)a;
    uint32_t right = *(const uint32_t *)b;
    int order = LAG_COMPARE(spans->parent[left], spans->parent[right])
                    ?: LAG_COMPARE(spans->ready[left], spans->ready[right]);

    return order ?: LAG_COMPARE(left, right);
}

/* A unit succeeds with any of its tries, and otherwise ends as its last did. */
static void link_tries_of_units(struct lag_run *run)
{
    struct lag_spans *spans = &run->spans;
    LAG_AUTO_VECTOR lag_indexes tries = {0};

    for (uint32_t span = 0; span < spans->count; span++) {
        if (spans->kind[span] == LAG_SPAN_WORK && is_in_unit(spans, span))
            lag_push(&tries, span);
    }
    lag_sort(&tries, compare_tries, spans);

    for (size_t i = 0; i < tries.count; i++) {
        uint32_t span = tries.items[i];
        uint32_t unit = spans->parent[span];

        if (i && spans->parent[tries.items[i - 1]] == unit)
            add_link(run, span, tries.items[i - 1], LAG_LINK_RETRY_OF, spans->basis[span]);
        if (spans->outcome[unit] != LAG_OUTCOME_OK && spans->outcome[span])
            spans->outcome[unit] = spans->outcome[span];
    }
}

static void link_to_log(const struct lag_inference *inference, struct lag_run *run, uint32_t object,
                        const struct lag_life *life, uint32_t span, const uint32_t *workers)
{
    const uint32_t *witnesses = inference->biographies[object].witnesses;
    uint32_t worker = workers[lag_log_of_row(inference, life->closing)];

    if (worker == LAG_NONE)
        worker = workers[lag_log_of_row(inference, life->opening)];
    for (unsigned i = 0; i < LAG_MOST_WITNESSES && worker == LAG_NONE && witnesses[i] != LAG_NONE;
         i++)
        worker = workers[witnesses[i]];
    add_link(run, span, worker, LAG_LINK_RUNS_ON, LAG_BASIS_PATH);
}

struct lag_span lag_span_of_log(const struct lag_inference *inference, const struct lag_run *run,
                                uint32_t index)
{
    const struct lag_log *log = &run->logs.items[index];
    uint32_t root = lag_object_at(inference, LAG_RUN_OBJECT)->span;

    return (struct lag_span){
        .type = (uint32_t)run->types.count - 1,
        .name = log->name,
        .kind = LAG_SPAN_RESOURCE,
        .parent = root,
        .basis = root == LAG_NONE ? LAG_BASIS_NONE : LAG_BASIS_SCOPE,
        .ready = log->first,
        .start = log->first,
        .end = log->last,
        .opening = lag_place_of(inference, inference->logs.items[index].first),
        .closing = log->ending,
    };
}

static uint32_t add_log_span(const struct lag_inference *inference, struct lag_run *run,
                             uint32_t index)
{
    struct lag_span span = lag_span_of_log(inference, run, index);

    run->logs.items[index].owner = lag_run_add_span(run, &span);
    return run->logs.items[index].owner;
}

/* Logs that say different things are different services, and not to be compared. */
static void keep_those_with_kin(const struct lag_run *run, lag_indexes *logs)
{
    LAG_AUTO_MAP struct lag_map sizes = {0};
    size_t kept = 0;

    lag_for_each (log, logs)
        lag_map_tally(&sizes, run->logs.items[*log].kin);
    lag_for_each (log, logs) {
        if (lag_map_tally_of(&sizes, run->logs.items[*log].kin) > 1)
            logs->items[kept++] = *log;
    }
    logs->count = kept;
}

/* The type of the spans that own all these logs, if there are several; else LAG_NONE. */
static uint32_t type_of_owners(const struct lag_run *run, const lag_indexes *logs)
{
    uint32_t first = run->logs.items[logs->items[0]].owner;
    bool several = false;

    lag_for_each (log, logs) {
        uint32_t owner = run->logs.items[*log].owner;

        if (owner == LAG_NONE || run->spans.kind[owner] < LAG_SPAN_RESOURCE ||
            run->spans.type[owner] != run->spans.type[first])
            return LAG_NONE;
        several |= owner != first;
    }
    return several ? run->spans.type[first] : LAG_NONE;
}

/* Returns the workers' type. */
static uint32_t appoint_workers(const struct lag_inference *inference, struct lag_run *run,
                                const lag_indexes *logs, uint32_t *workers)
{
    uint32_t type = type_of_owners(run, logs);
    bool has_owners = type != LAG_NONE;

    if (!has_owners) {
        type = (uint32_t)run->types.count;
        lag_push(&run->types, (struct lag_type){.name = "log"});
    }

    if (strlen(run->types.items[type].name) < SHORTEST_WORD)
        run->types.items[type].name = "worker";
    run->types.items[type].kind = LAG_SPAN_RESOURCE;
    lag_for_each (log, logs) {
        workers[*log] =
            has_owners ? run->logs.items[*log].owner : add_log_span(inference, run, *log);
        run->spans.kind[workers[*log]] = LAG_SPAN_RESOURCE;
    }
    return type;
}

/* Where no id says what ran the work, the logs that share it out among them are the workers. */
static void use_logs_as_resources(const struct lag_inference *inference, struct lag_run *run,
                                  const struct lag_object_type *work)
{
    LAG_AUTO_FREE size_t *seen = lag_new_array(size_t, run->logs.count);
    LAG_AUTO_FREE uint32_t *workers = lag_new_indexes(run->logs.count);
    LAG_AUTO_VECTOR lag_indexes peers = {0};

    lag_for_each (witness, &run->witnesses)
        seen[witness->log]++;
    for (uint32_t log = 0; log < run->logs.count; log++) {
        if (seen[log] >= LEAST_WORK_FOR_A_LOG &&
            !lag_at_least(seen[log], work->members.count, COORDINATOR_PERCENT))
            lag_push(&peers, log);
    }
    keep_those_with_kin(run, &peers);
    if (!peers.count || work->owns_logs)
        return;

    add_type_link(run, appoint_workers(inference, run, &peers, workers), work->in_run,
                  LAG_LINK_RUNS_ON, LAG_BASIS_PATH);

    lag_for_each (member, &work->members)
        link_to_log(inference, run, *member, lag_life_of(inference, *member),
                    lag_object_at(inference, *member)->span, workers);
    lag_for_each (try, &inference->earlier_tries) {
        if (try->span != LAG_NONE)
            link_to_log(inference, run, try->object, &try->life, try->span, workers);
    }
}

static void add_witnesses_of(const struct lag_inference *inference, struct lag_run *run,
                             uint32_t object, uint32_t span)
{
    const uint32_t *witnesses = inference->biographies[object].witnesses;

    for (unsigned i = 0; i < LAG_MOST_WITNESSES && witnesses[i] != LAG_NONE; i++)
        lag_push(&run->witnesses, (struct lag_witness){span, witnesses[i]});
}

static void add_witnesses(const struct lag_inference *inference, struct lag_run *run,
                          const struct lag_object_type *work)
{
    lag_for_each (member, &work->members)
        add_witnesses_of(inference, run, *member, lag_object_at(inference, *member)->span);
    lag_for_each (try, &inference->earlier_tries) {
        if (try->span != LAG_NONE)
            add_witnesses_of(inference, run, try->object, try->span);
    }
}

/* A worker's own log stands for the work that it ran, even if only another log names that work. */
static void add_witnesses_by_owner(const struct lag_inference *inference, struct lag_run *run)
{
    LAG_AUTO_MAP struct lag_map log_of_owner = {0};
    LAG_AUTO_MAP struct lag_map known = {0};

    for (uint32_t log = 0; log < run->logs.count; log++) {
        if (inference->logs.items[log].owned_by_content)
            lag_map_at(&log_of_owner, run->logs.items[log].owner, log);
    }
    if (!log_of_owner.count)
        return;

    lag_for_each (witness, &run->witnesses)
        lag_map_tally(&known, lag_pair(witness->span, run->logs.items[witness->log].owner));
    lag_for_each (link, &run->links) {
        uint32_t log = lag_map_get(&log_of_owner, link->to);

        if (link->kind == LAG_LINK_RUNS_ON && log != LAG_NONE &&
            run->spans.kind[link->from] == LAG_SPAN_WORK &&
            !lag_map_tally_of(&known, lag_pair(link->from, link->to)))
            lag_push(&run->witnesses, (struct lag_witness){link->from, log});
    }
}

void lag_emit_links(const struct lag_inference *inference, struct lag_run *run)
{
    lag_for_each (type, &inference->types) {
        if (type->shown)
            link_type(inference, run, type);
    }
    if (inference->work_type == LAG_NONE)
        return;

    const struct lag_object_type *work = lag_type_at(inference, inference->work_type);

    link_earlier_tries(inference, run);
    link_tries_of_units(run);
    add_witnesses(inference, run, work);
    add_witnesses_by_owner(inference, run);
    if (!work->resources.count)
        use_logs_as_resources(inference, run, work);
}
