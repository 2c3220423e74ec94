/* Where several statements print the same text, the likeliest sequence on the thread decides. */
#include "infer/requests/placing.h"

enum {
    LEAST_SURE_RECORDS = 5,
    COST_OF_A_NEW_REQUEST = 20,
    COST_OF_A_STRANGE_THREAD = 24,
    COST_OF_STRANGERS = 30,
    FARTHEST_FROM_A_NAMED_THREAD = 20,
};

struct breaker {
    struct lag_stitching *stitching;
    const struct lag_ties *ties;
    uint32_t *pool_of;   /* by thread */
    struct lag_map sure; /* records that only one site fits, by routine, and by that and pool */
    struct lag_map remoteness; /* by the name of a thread, and site */
};

static bool is_named_after(const struct lag_program *program, const struct lag_routine *routine,
                           struct lag_text thread)
{
    struct lag_text class = lag_text_after_last(lag_short_class(program, routine->class), '$');
    struct lag_text name = lag_program_text(program, routine->thread_name);

    return (name.size && memmem(thread.data, thread.size, name.data, name.size)) ||
           (class.size >= LAG_LEAST_CONSTANT_TEXT &&
            memmem(thread.data, thread.size, class.data, class.size));
}

/* How far the site lies from where a thread of that name starts. */
static uint32_t remoteness(struct breaker *breaker, uint32_t thread, uint32_t site)
{
    const struct lag_requests *requests = breaker->stitching->requests;
    const struct lag_program *program = requests->program;
    uint32_t name = requests->threads.items[thread].name;
    uint32_t *known = lag_map_at(&breaker->remoteness, lag_pair(name, site), LAG_NONE);

    if (*known != LAG_NONE || name == LAG_NONE)
        return LAG_MIN(*known, (uint32_t)FARTHEST_FROM_A_NAMED_THREAD);

    const lag_ancestors *ancestors = lag_ancestors_of(&breaker->stitching->bonds, site);
    *known = FARTHEST_FROM_A_NAMED_THREAD;
    lag_for_each (ancestor, ancestors) {
        const struct lag_routine *routine = &program->routines.items[ancestor->routine];

        if (routine->starts_thread &&
            is_named_after(program, routine, lag_strings_text(&requests->strings, name)))
            *known = LAG_MIN(*known, ancestor->distance);
    }
    return *known;
}

/* Threads whose names differ only in their digits do the same work. */
static uint32_t pool_named(struct lag_strings *pools, struct lag_text name)
{
    LAG_AUTO_VECTOR lag_buffer letters = {0};

    for (size_t i = 0; i < name.size; i++) {
        if (!lag_is_digit(name.data[i]))
            lag_append_char(&letters, name.data[i]);
    }
    return lag_intern(pools, lag_buffer_text(&letters));
}

static void count_sure_records(struct breaker *breaker)
{
    const struct lag_requests *requests = breaker->stitching->requests;
    LAG_CLEANUP(lag_strings_deinit) struct lag_strings pools = {0};

    for (size_t i = 0; i < requests->threads.count; i++) {
        uint32_t name = requests->threads.items[i].name;

        breaker->pool_of[i] =
            pool_named(&pools, name == LAG_NONE ? lag_text_of("")
                                                : lag_strings_text(&requests->strings, name));
    }
    for (size_t i = 0; i < requests->records.count; i++) {
        struct lag_slice sites = lag_tied_sites(breaker->ties, breaker->ties->of_record[i]);

        if (sites.count != 1)
            continue;

        uint32_t routine = lag_routine_of_site(requests->program, sites.items[0]);
        lag_map_tally(&breaker->sure, lag_pair(routine, LAG_NONE));
        lag_map_tally(&breaker->sure,
                      lag_pair(routine, breaker->pool_of[requests->records.items[i].thread]));
    }
}

/* The other statements of its method show that it runs, but never on such a thread. */
static bool runs_elsewhere(const struct breaker *breaker, uint32_t thread, uint32_t site)
{
    uint32_t routine = lag_routine_of_site(breaker->stitching->program, site);

    return lag_map_tally_of(&breaker->sure, lag_pair(routine, LAG_NONE)) >= LEAST_SURE_RECORDS &&
           !lag_map_tally_of(&breaker->sure, lag_pair(routine, breaker->pool_of[thread]));
}

/* One record's step in the search for the likeliest sequence of sites along a thread. */
struct step {
    uint32_t record;
    uint8_t from[LAG_MOST_TIES]; /* by site: the best one of the step before */
};

typedef LAG_VECTOR(struct step) steps;

/* One request after another is nothing unusual. */
static unsigned cost_of_step(struct breaker *breaker, uint32_t earlier, uint32_t later)
{
    struct lag_bond bond = lag_bond_between(&breaker->stitching->bonds, earlier, later);

    if (bond.kind == LAG_BOND_UNRELATED)
        return COST_OF_STRANGERS;
    return LAG_MIN(lag_weakness_of(bond), (unsigned)COST_OF_A_NEW_REQUEST);
}

static void advance(struct breaker *breaker, steps *path, uint32_t record, uint64_t *costs)
{
    struct lag_slice sites = lag_tied_sites(breaker->ties, breaker->ties->of_record[record]);
    struct lag_slice before = lag_tied_sites(
        breaker->ties, path->count ? breaker->ties->of_record[lag_last(path).record] : LAG_NONE);
    uint32_t thread = breaker->stitching->requests->records.items[record].thread;
    uint64_t next[LAG_MOST_TIES] = {0};
    struct step step = {record};

    bool has_choice = sites.count > 1 || before.count > 1;
    for (size_t i = 0; has_choice && i < sites.count; i++) {
        next[i] = before.count ? UINT64_MAX : 0;
        for (size_t j = 0; j < before.count; j++) {
            uint64_t cost = costs[j] + cost_of_step(breaker, before.items[j], sites.items[i]);

            step.from[i] = cost < next[i] ? (uint8_t)j : step.from[i];
            next[i] = LAG_MIN(next[i], cost);
        }
        next[i] += remoteness(breaker, thread, sites.items[i]) +
                   runs_elsewhere(breaker, thread, sites.items[i]) * COST_OF_A_STRANGE_THREAD;
    }
    memcpy(costs, next, sizeof(next));
    lag_push(path, step);
}

static void settle(struct breaker *breaker, steps *path, const uint64_t *costs)
{
    size_t choice = 0;

    for (size_t i = 1;
         path->count &&
         i < lag_tied_sites(breaker->ties, breaker->ties->of_record[lag_last(path).record]).count;
         i++)
        choice = costs[i] < costs[choice] ? i : choice;
    for (; path->count; path->count--) {
        const struct step *step = &lag_last(path);
        struct lag_placed_record *record =
            &breaker->stitching->requests->records.items[step->record];
        struct lag_slice sites =
            lag_tied_sites(breaker->ties, breaker->ties->of_record[step->record]);

        record->site = sites.items[choice];
        record->is_by_text = sites.count == 1;
        choice = step->from[choice];
    }
}

static void walk_threads(struct breaker *breaker)
{
    struct lag_stitching *stitching = breaker->stitching;
    LAG_AUTO_VECTOR steps path = {0};
    uint64_t costs[LAG_MOST_TIES] = {0};

    for (size_t at = 0; at < stitching->order.count; at++) {
        uint32_t record = stitching->order.items[at];

        if (at && lag_record_in_order(stitching, at)->thread !=
                      lag_record_in_order(stitching, at - 1)->thread)
            settle(breaker, &path, costs);
        if (lag_tied_sites(breaker->ties, breaker->ties->of_record[record]).count)
            advance(breaker, &path, record, costs);
    }
    settle(breaker, &path, costs);
}

void lag_break_ties(struct lag_stitching *stitching, const struct lag_ties *ties)
{
    struct breaker breaker = {stitching, ties, lag_new_indexes(stitching->requests->threads.count)};

    count_sure_records(&breaker);
    walk_threads(&breaker);
    free(breaker.pool_of);
    lag_map_deinit(&breaker.sure);
    lag_map_deinit(&breaker.remoteness);
}
