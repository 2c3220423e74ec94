/* A program that its runtime had to start again. What it cost is the time for which it was down. */
#include "findings/detector.h"

struct chain {
    const struct lag_log *first;
    const struct lag_log *worst; /* the start after which it was down longest */
    size_t restarts;
    lag_intervals down;
};

static lag_time downtime_after(const struct lag_run *run, const struct lag_log *log)
{
    return run->logs.items[log->restarted_as].first - log->last;
}

static size_t count_peers(const struct lag_run *run, const struct lag_log *log)
{
    size_t peers = 0;

    lag_for_each (peer, &run->logs)
        peers += peer->kin == log->kin && peer->first <= log->last && peer->last > log->last;
    return peers;
}

static const struct lag_event *last_complaint(const struct lag_run *run, const struct lag_log *log)
{
    const struct lag_event *last = NULL;

    lag_for_each (event, &run->events) {
        if (event->log == (size_t)(log - run->logs.items) && event->time + LAG_SECOND >= log->last)
            last = event;
    }
    return last;
}

static void report(struct lag_inquiry *inquiry, const struct chain *chain)
{
    const struct lag_run *run = inquiry->run;
    const struct lag_event *complaint = last_complaint(run, chain->worst);
    lag_time sharers = (lag_time)count_peers(run, chain->worst) + 1;
    LAG_CLEANUP(lag_claim_deinit) struct lag_claim claim = {0};

    lag_for_each (down, &chain->down)
        lag_claim_share(inquiry->ledger, &claim, *down, (down->end - down->start) / sharers);

    struct lag_finding *finding =
        lag_add_finding(inquiry, "restart", &claim, "%s was restarted %s", chain->first->name,
                        lag_say_amount(chain->restarts, "time").text);
    finding->severity = LAG_SEVERITY_PROBLEM;
    lag_explain(finding, "It was down for %s from %s.",
                lag_say_duration(LAG_MAX(downtime_after(run, chain->worst), 0)).text,
                lag_say_time_of_day(chain->worst->last).text);

    if (complaint) {
        LAG_AUTO_FREE char *quote = lag_quote(run, complaint);

        lag_explain(finding, "Its last complaint was \"%s\".", quote);
        lag_cite(finding, complaint->place);
        inquiry->accounted_events[complaint - run->events.items] = true;
    }
    lag_cite(finding, chain->worst->ending);
    if (chain->first->owner != LAG_NONE)
        finding->subject = lag_duplicate(run->spans.name[chain->first->owner]);
}

static void follow(struct lag_inquiry *inquiry, const struct lag_log *first)
{
    const struct lag_run *run = inquiry->run;
    struct chain chain = {first, first};

    for (const struct lag_log *log = first; log->restarted_as != LAG_NONE;
         log = &run->logs.items[log->restarted_as]) {
        chain.restarts++;
        lag_intervals_add(&chain.down, log->last, run->logs.items[log->restarted_as].first);
        if (downtime_after(run, log) > downtime_after(run, chain.worst))
            chain.worst = log;
    }
    report(inquiry, &chain);
    free(chain.down.items);
}

void lag_detect_restarts(struct lag_inquiry *inquiry)
{
    const struct lag_run *run = inquiry->run;
    LAG_AUTO_FREE bool *is_later = lag_new_array(bool, run->logs.count);

    lag_for_each (log, &run->logs) {
        if (log->restarted_as != LAG_NONE)
            is_later[log->restarted_as] = true;
    }
    for (size_t i = 0; i < run->logs.count; i++) {
        if (!is_later[i] && run->logs.items[i].restarted_as != LAG_NONE)
            follow(inquiry, &run->logs.items[i]);
    }
}
