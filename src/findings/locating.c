/* From the places that findings cite back to spans. */
#include "findings/illustration.h"

/* No span yet, but wanted. */
#define WANTED (LAG_NONE - 1)

/* Spans in one line of JSON differ only in their offsets. */
static uint64_t key_of(struct lag_place place)
{
    return place.offset + lag_pair(lag_mix(place.source + UINT64_C(1)), 0);
}

/* The first span that is offered keeps the place. */
static void offer(struct lag_locator *locator, struct lag_place place, uint32_t span)
{
    if ((place.line || place.offset) && span != LAG_NONE &&
        lag_map_get(&locator->span_at, key_of(place)) == WANTED)
        *lag_map_at(&locator->span_at, key_of(place), span) = span;
}

static void offer_ends(struct lag_locator *locator, bool of_work)
{
    const struct lag_spans *spans = &locator->run->spans;

    for (uint32_t span = spans->count; span-- > 0;) {
        if (of_work != (spans->kind[span] == LAG_SPAN_WORK || span < locator->run->traced.count))
            continue;
        offer(locator, spans->closing[span], span);
        offer(locator, spans->opening[span], span);
        offer(locator, spans->arrival[span], span);
    }
}

static void offer_marks(struct lag_locator *locator, bool of_work)
{
    const struct lag_run *run = locator->run;

    for (size_t i = run->marks.count; i-- > 0;) {
        const struct lag_mark *mark = &run->marks.items[i];

        if (of_work == (run->spans.kind[mark->span] == LAG_SPAN_WORK))
            offer(locator, mark->place, mark->span);
    }
}

void lag_locator_init(struct lag_locator *locator, const struct lag_run *run,
                      const lag_findings *findings)
{
    *locator = (struct lag_locator){run};
    lag_for_each (finding, findings) {
        lag_for_each (evidence, &finding->evidence)
            lag_map_at(&locator->span_at, key_of(evidence->place), WANTED);
    }

    offer_ends(locator, true);
    offer_marks(locator, true);
    lag_for_each (attribute, &run->attributes)
        offer(locator, attribute->place, attribute->span);
    lag_for_each (event, &run->events)
        offer(locator, event->place, event->span);
    offer_ends(locator, false);
    offer_marks(locator, false);
}

void lag_locator_deinit(struct lag_locator *locator)
{
    lag_map_deinit(&locator->span_at);
}

uint32_t lag_span_of_evidence(const struct lag_locator *locator,
                              const struct lag_evidence *evidence)
{
    uint32_t span = lag_map_get(&locator->span_at, key_of(evidence->place));

    return span == WANTED ? LAG_NONE : span;
}

bool lag_is_about_run(const struct lag_locator *locator, const struct lag_finding *finding)
{
    const struct lag_run *run = locator->run;
    const char *name = finding->runs.items[0].run;

    if (name)
        return run->name && strcmp(name, run->name) == 0;
    if (finding->evidence.count &&
        lag_span_of_evidence(locator, finding->evidence.items) != LAG_NONE)
        return true;
    return !run->name && !finding->requests == !run->traced.count;
}
