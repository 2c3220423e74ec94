/* Missing times, coarse clocks, and clocks that disagree. */
#include "infer/traces/steps.h"

enum {
    /* A server may seem longer than its caller by this part of it, as clocks also drift. */
    PARTS_OF_A_CALL = 100,
    EVEN_BALANCE = INT32_MAX,
};

#define EARLIEST_REAL_DATE (365 * LAG_DAY)

/* What the starts of one service's spans show of its clock. */
struct clock_signs {
    lag_time first_start;
    bool varies;
    bool is_fine;
};

/* Some SDKs cut starts to whole milliseconds. One round start is chance; several are not. */
static void find_ticks(struct lag_run *run)
{
    struct lag_tagging *tagging = &run->tagging;
    LAG_AUTO_FREE struct clock_signs *signs =
        lag_new_array(struct clock_signs, tagging->emitters.count);
    LAG_AUTO_MAP struct lag_map first_of_service = {0};

    for (uint32_t i = 0; i < tagging->emitters.count; i++)
        lag_map_at(&first_of_service, tagging->emitters.items[i].service, i);

    for (uint32_t span = 0; span < run->spans.count; span++) {
        uint32_t service = tagging->emitters.items[run->traced.items[span].emitter].service;
        struct clock_signs *own = &signs[lag_map_get(&first_of_service, service)];
        lag_time start = run->spans.start[span];

        if (start <= 0)
            continue;
        own->first_start = own->first_start ?: start;
        own->varies |= start != own->first_start;
        own->is_fine |= start % LAG_MILLISECOND != 0;
    }

    lag_for_each (emitter, &tagging->emitters) {
        const struct clock_signs *own = &signs[lag_map_get(&first_of_service, emitter->service)];

        emitter->tick = own->varies && !own->is_fine ? LAG_MILLISECOND : 0;
    }
}

/* A span without an end lasts as long as the children that it waited for. */
static void cover_children(struct lag_run *run, const bool *is_untimed)
{
    struct lag_spans *spans = &run->spans;

    for (uint32_t span = spans->count; span-- > 0;) {
        uint32_t parent = spans->parent[span];

        if (spans->start[span] == LAG_NO_TIME)
            spans->start[span] = spans->end[span];
        spans->end[span] = LAG_MAX(spans->end[span], spans->start[span]);
        if (parent == LAG_NONE || !is_untimed[parent] || spans->start[span] == LAG_NO_TIME ||
            lag_span_is_async(run, span))
            continue;

        if (spans->start[parent] == LAG_NO_TIME || spans->start[span] < spans->start[parent])
            spans->start[parent] = spans->start[span];
        spans->end[parent] = LAG_MAX(spans->end[parent], spans->end[span]);
    }
}

static void set_extent(struct lag_run *run)
{
    run->start = LAG_NO_TIME;
    run->end = LAG_NO_TIME;
    for (uint32_t span = 0; span < run->spans.count; span++) {
        lag_time start = run->spans.start[span];

        if (start != LAG_NO_TIME && (run->start == LAG_NO_TIME || start < run->start))
            run->start = start;
        run->end = LAG_MAX(run->end, run->spans.end[span]);
    }
}

/* Among real dates, a start of zero means that it is unknown. */
static void forget_zero_starts(struct lag_run *run)
{
    struct lag_spans *spans = &run->spans;
    bool has_dates = false;

    for (uint32_t span = 0; span < spans->count && !has_dates; span++)
        has_dates = spans->start[span] > EARLIEST_REAL_DATE;
    for (uint32_t span = 0; span < spans->count && has_dates; span++) {
        if (spans->start[span] == 0) {
            spans->start[span] = LAG_NO_TIME;
            spans->end[span] = LAG_NO_TIME;
        }
    }
}

void lag_settle_times(struct lag_run *run, struct lag_repairs *repairs)
{
    struct lag_spans *spans = &run->spans;
    LAG_AUTO_FREE bool *is_untimed = lag_new_array(bool, spans->count);

    forget_zero_starts(run);
    find_ticks(run);
    for (uint32_t span = 0; span < spans->count; span++) {
        is_untimed[span] = spans->start[span] == LAG_NO_TIME || spans->end[span] == LAG_NO_TIME;
        if (is_untimed[span])
            lag_note_repair(repairs, LAG_REPAIR_UNTIMED, spans->opening[span]);
        else if (spans->end[span] < spans->start[span])
            lag_note_repair(repairs, LAG_REPAIR_NEGATIVE, spans->opening[span]);
    }
    cover_children(run, is_untimed);
    set_extent(run);
}

static bool may_have_own_clock(const struct lag_run *run, uint32_t span)
{
    const struct lag_traced *own = &run->traced.items[span];
    const struct lag_traced *caller = &run->traced.items[run->spans.parent[span]];
    uint32_t host = run->tagging.emitters.items[own->emitter].host;

    return own->emitter != caller->emitter &&
           (host == LAG_NONE || host != run->tagging.emitters.items[caller->emitter].host);
}

static bool fits(const struct lag_run *run, uint32_t span, lag_time shift)
{
    uint32_t parent = run->spans.parent[span];

    return run->spans.start[span] + shift + lag_span_tick(run, span) >= run->spans.start[parent] &&
           run->spans.end[span] + shift - lag_span_tick(run, parent) <= run->spans.end[parent];
}

/* A server that ran longer than the call may have outlived a time-out, but cannot have come first.
 */
static lag_time shift_into_call(const struct lag_run *run, uint32_t span)
{
    uint32_t parent = run->spans.parent[span];
    lag_time spare = lag_span_duration(run, parent) - lag_span_duration(run, span);
    lag_time to_start = run->spans.start[parent] - run->spans.start[span];

    if (spare >= -lag_span_duration(run, parent) / PARTS_OF_A_CALL)
        return to_start + LAG_MAX(spare, 0) / 2;
    return to_start > lag_span_tick(run, span) ? to_start : 0;
}

static bool is_remote_server(const struct lag_run *run, uint32_t span)
{
    uint32_t parent = run->spans.parent[span];

    return parent != LAG_NONE && run->spans.start[span] != LAG_NO_TIME &&
           run->spans.start[parent] != LAG_NO_TIME && !lag_span_is_async(run, span) &&
           run->traced.items[span].role == LAG_CALL_SERVER && may_have_own_clock(run, span);
}

static uint64_t ends_of_call(const struct lag_run *run, uint32_t span)
{
    return lag_pair(run->traced.items[run->spans.parent[span]].emitter,
                    run->traced.items[span].emitter);
}

/* For each two processes, how many more of their calls fit than do not. */
static void compare_clocks(const struct lag_run *run, struct lag_map *balances)
{
    for (uint32_t span = 0; span < run->spans.count; span++) {
        if (is_remote_server(run, span))
            *lag_map_at(balances, ends_of_call(run, span), EVEN_BALANCE) +=
                fits(run, span, 0) ? 1 : -1;
    }
}

/* Where the clocks mostly agree, a server that starts in time has only ended its span late. */
static bool is_skewed(const struct lag_run *run, const struct lag_map *balances, uint32_t span)
{
    uint32_t parent = run->spans.parent[span];
    bool starts_in_time =
        run->spans.start[span] + lag_span_tick(run, span) >= run->spans.start[parent] &&
        run->spans.start[span] <= run->spans.end[parent];

    return !fits(run, span, 0) &&
           !(starts_in_time && lag_map_get(balances, ends_of_call(run, span)) > EVEN_BALANCE);
}

void lag_repair_skew(struct lag_run *run, struct lag_repairs *repairs)
{
    struct lag_spans *spans = &run->spans;
    LAG_AUTO_FREE lag_time *shifts = lag_new_array(lag_time, spans->count);
    LAG_AUTO_MAP struct lag_map balances = {0};

    compare_clocks(run, &balances);
    for (uint32_t span = 0; span < spans->count; span++) {
        uint32_t parent = spans->parent[span];

        if (parent == LAG_NONE || spans->start[span] == LAG_NO_TIME ||
            spans->start[parent] == LAG_NO_TIME)
            continue;

        bool is_remote = may_have_own_clock(run, span);
        lag_time shift = is_remote && lag_span_is_async(run, span) ? 0 : shifts[parent];

        if (is_remote_server(run, span)) {
            shift = is_skewed(run, &balances, span) ? shift_into_call(run, span) : 0;
            if (shift)
                lag_note_repair(repairs, LAG_REPAIR_SKEW, spans->opening[span]);
        }
        shifts[span] = shift;
        spans->start[span] += shift;
        spans->end[span] += shift;
    }
    set_extent(run);
}
