#include "infer/stated_logs.h"

#define SHORTEST_SILENCE LAG_SECOND
#define STEP_OF_ZONES (15 * LAG_MINUTE)

enum {
    MOST_SILENCES_IN_A_RUN = 1000,
};

/* Such a log may be in local time, and its run is not. */
static lag_time zone_of(const struct lag_run *run, const struct lag_mark *first)
{
    lag_time ahead = first->time - run->spans.start[first->span];

    return (ahead + (ahead < 0 ? -STEP_OF_ZONES : STEP_OF_ZONES) / 2) / STEP_OF_ZONES *
           STEP_OF_ZONES;
}

static void measure_log(struct lag_run *run, uint32_t owner, uint32_t source)
{
    lag_time notable = LAG_MAX(SHORTEST_SILENCE, (run->end - run->start) / MOST_SILENCES_IN_A_RUN);
    size_t end = lag_first_mark_from(run, owner + 1);
    lag_time zone = 0;

    /* Whether it was lost is stated, and not to be guessed from its last words. */
    struct lag_log log = {.name = run->spans.name[owner],
                          .owner = owner,
                          .restarted_as = LAG_NONE,
                          .usual_gap = notable,
                          .said_farewell = true};

    for (size_t i = lag_first_mark_from(run, owner); i < end; i++) {
        const struct lag_mark *mark = &run->marks.items[i];

        if (mark->place.source != source || mark->time == LAG_NO_TIME)
            continue;
        if (!log.records++) {
            zone = zone_of(run, mark);
            log.first = mark->time - zone;
        } else if (mark->time - zone - log.last >= notable) {
            lag_push(&run->silences,
                     (struct lag_silence){(uint32_t)run->logs.count, log.last, mark->time - zone,
                                          log.ending, mark->place});
        }
        log.last = mark->time - zone;
        log.ending = mark->place;
    }
    if (log.records)
        lag_push(&run->logs, log);
}

void lag_measure_stated_logs(struct lag_run *run, const lag_keyed_list *owners)
{
    LAG_AUTO_FREE uint32_t *log_of = lag_new_indexes(run->spans.count);

    lag_for_each (own, owners) {
        size_t count = run->logs.count;

        if (run->spans.kind[own->key] != LAG_SPAN_RESOURCE || log_of[own->key] != LAG_NONE)
            continue;
        measure_log(run, own->key, own->value);
        log_of[own->key] = run->logs.count > count ? (uint32_t)count : LAG_NONE;
    }
    lag_for_each (link, &run->links) {
        if (link->kind == LAG_LINK_RUNS_ON && log_of[link->to] != LAG_NONE)
            lag_push(&run->witnesses, (struct lag_witness){link->from, log_of[link->to]});
    }
}
