/*
 * Tests counters against the outcomes of spans. Each counter is tried on all the spans. Counters
 * whose names differ only in a host are also tried as one, each on the spans that ran there.
 */
#include <math.h>

#include "analysis/observations.h"
#include "base/association.h"

/* What a process may be called in a table of counters, the most exact first. */
static const char *const identity_keys[] = {
    "service.instance.id", "k8s.pod.name", "container.name", "host.name", "hostname", "ip",
    "k8s.node.name",       "service.name",
};

/* A reading may tell of the time before it, or of that after it. */
enum alignment {
    READING_BEFORE,
    READING_AFTER,
    ALIGNMENT_COUNT,
};

enum {
    MOST_STEPS_TO_A_READING = 2,
    LEAST_WHOLE_READING = 1000,
};

/* A process or a worker, and the samples that ran there. */
struct site {
    LAG_VECTOR(const char *) names;
    lag_indexes samples;
};

/* A counter, and the samples for which it holds. */
struct pairing {
    const struct lag_counter *counter;
    const lag_indexes *samples;
};

typedef LAG_VECTOR(struct pairing) pairings;

struct tester {
    struct lag_observations *table;
    double greatest_chance;
    LAG_VECTOR(struct site) sites;
    struct lag_map site_of;
    struct lag_strings family_names;
    LAG_VECTOR(pairings) families;
};

static size_t reading_for(const struct tester *tester, const struct lag_counter *counter,
                          uint32_t sample, enum alignment alignment)
{
    lag_time time = tester->table->run->spans.start[tester->table->sampling->spans.items[sample]];
    size_t index = lag_first_reading_from(counter, time + 1) - (alignment == READING_BEFORE);

    if (index >= counter->readings.count ||
        llabs(counter->readings.items[index].time - time) > counter->step * MOST_STEPS_TO_A_READING)
        return SIZE_MAX;
    return index;
}

/* The requests between two readings share one value, so together they count as one sample. */
static void add_series(const struct tester *tester, const struct pairing *pairing,
                       enum alignment alignment, struct lag_paired_series *into)
{
    const struct lag_counter *counter = pairing->counter;
    LAG_AUTO_FREE double *sums = lag_new_array(double, counter->readings.count);
    LAG_AUTO_FREE uint32_t *counts = lag_new_array(uint32_t, counter->readings.count);
    LAG_AUTO_VECTOR lag_samples values = {0};
    LAG_AUTO_VECTOR lag_samples outcomes = {0};

    lag_for_each (sample, pairing->samples) {
        size_t index = reading_for(tester, counter, *sample, alignment);

        if (index != SIZE_MAX) {
            sums[index] += tester->table->sampling->outcomes.items[*sample];
            counts[index]++;
        }
    }
    for (size_t i = 0; i < counter->readings.count; i++) {
        if (counts[i]) {
            lag_push(&values, counter->readings.items[i].value);
            lag_push(&outcomes, sums[i] / counts[i]);
        }
    }
    if (values.count >= LAG_LEAST_COUNTER_READINGS - 1)
        lag_add_paired_series(into, &values, &outcomes);
}

static void keep(struct tester *tester, const char *name, const struct pairing *pairing,
                 enum alignment alignment, double chance)
{
    lag_for_each (sample, pairing->samples) {
        size_t index = reading_for(tester, pairing->counter, *sample, alignment);

        if (index == SIZE_MAX)
            continue;

        struct lag_observation observation = {*sample,
                                              tester->table->sampling->spans.items[*sample], 0,
                                              pairing->counter->readings.items[index].value};
        lag_append_format(&tester->table->text,
                          fabs(observation.number) < LEAST_WHOLE_READING ? "%.4g" : "%.0f",
                          observation.number);

        struct lag_observed_key *key = lag_observe(tester->table, name, observation);
        key->is_counter = true;
        key->chance = chance;
    }
}

static void test(struct tester *tester, const char *name, const struct pairing *members,
                 size_t count)
{
    double chances[ALIGNMENT_COUNT];

    for (enum alignment alignment = 0; alignment < ALIGNMENT_COUNT; alignment++) {
        struct lag_paired_series series = {0};

        for (size_t i = 0; i < count; i++)
            add_series(tester, &members[i], alignment, &series);
        tester->table->tests += series.drivers.count > 0;
        chances[alignment] = lag_chance_of_series(&series);
        lag_paired_series_deinit(&series);
    }

    enum alignment best =
        chances[READING_AFTER] < chances[READING_BEFORE] ? READING_AFTER : READING_BEFORE;
    if (chances[best] > tester->greatest_chance)
        return;

    bool is_taken = lag_strings_find(&tester->table->names, lag_text_of(name)) != LAG_NONE;
    LAG_AUTO_FREE char *own_name = lag_format("%s%s", name, is_taken ? " (the counter)" : "");
    for (size_t i = 0; i < count; i++)
        keep(tester, own_name, &members[i], best, chances[best]);
}

static struct site *site_at(struct tester *tester, uint32_t key)
{
    uint32_t index = *lag_map_at(&tester->site_of, key, (uint32_t)tester->sites.count);

    lag_reserve(&tester->sites, 1);
    if (index == tester->sites.count)
        lag_push(&tester->sites, (struct site){0});
    return &tester->sites.items[index];
}

static void add_process(struct tester *tester, uint32_t sample, uint32_t span)
{
    const struct lag_run *run = tester->table->run;
    const struct lag_tagging *tagging = &run->tagging;
    uint32_t emitter = run->traced.items[span].emitter;
    struct site *site = site_at(tester, emitter);

    lag_push(&site->samples, sample);
    if (site->names.count)
        return;

    for (size_t i = 0; i < LAG_COUNT_OF(identity_keys); i++) {
        const struct lag_tag *tag = lag_find_tag(tagging, tagging->emitters.items[emitter].tags,
                                                 lag_text_of(identity_keys[i]));

        if (tag && tag->form == LAG_TAG_TEXT)
            lag_push(&site->names, lag_string(&tagging->words, tag->value));
    }
    lag_push(&site->names, lag_span_service(run, span));
}

static void add_worker(struct tester *tester, uint32_t sample, uint32_t worker)
{
    const char *name = tester->table->run->spans.name[worker];
    struct site *site = site_at(tester, worker);

    lag_push(&site->samples, sample);
    if (site->names.count)
        return;

    /* The table may leave out the noun of "worker db-1". */
    lag_push(&site->names, name);
    lag_push(&site->names, lag_text_after_last(lag_text_of(name), ' ').data);
}

static void find_sites(struct tester *tester)
{
    const struct lag_run *run = tester->table->run;
    const lag_indexes *spans = &tester->table->sampling->spans;
    LAG_AUTO_MAP struct lag_map sample_of = {0};

    for (uint32_t sample = 0; sample < spans->count; sample++) {
        if (spans->items[sample] < run->traced.count)
            add_process(tester, sample, spans->items[sample]);
        lag_map_at(&sample_of, spans->items[sample], sample);
    }
    lag_for_each (link, &run->links) {
        uint32_t sample = lag_map_get(&sample_of, link->from);

        if (link->kind == LAG_LINK_RUNS_ON && sample != LAG_NONE)
            add_worker(tester, sample, link->to);
    }
}

/* The counter's name with the site's, as a whole word, made general. NULL if it is not there. */
static char *family_name(const char *counter, const char *site)
{
    for (const char *at = counter; *site && (at = strcasestr(at, site)); at++) {
        const char *end = at + strlen(site);
        bool goes_on = lag_is_alnum(*end) || (*end == '-' && lag_is_digit(end[1]));

        if ((at == counter || !lag_is_alnum(at[-1])) && !goes_on)
            return lag_format("%.*sits host%s", (int)(at - counter), counter, end);
    }
    return NULL;
}

static void join_family(struct tester *tester, const struct lag_counter *counter,
                        const struct site *site)
{
    LAG_AUTO_FREE char *name = NULL;

    for (size_t i = 0; i < site->names.count && !name; i++)
        name = family_name(counter->name, site->names.items[i]);
    if (!name)
        return;

    uint32_t index = lag_intern(&tester->family_names, lag_text_of(name));
    lag_reserve(&tester->families, 1);
    if (index == tester->families.count)
        lag_push(&tester->families, (pairings){0});

    pairings *family = &tester->families.items[index];
    if (!family->count || lag_last(family).samples != &site->samples)
        lag_push(family, (struct pairing){counter, &site->samples});
}

static bool has_several_counters(const pairings *family)
{
    lag_for_each (member, family) {
        if (member->counter != family->items[0].counter)
            return true;
    }
    return false;
}

static void test_families(struct tester *tester, const struct lag_counters *counters)
{
    find_sites(tester);
    lag_for_each (site, &tester->sites) {
        lag_for_each (counter, &counters->list)
            join_family(tester, counter, site);
    }

    for (uint32_t i = 0; i < tester->families.count; i++) {
        pairings *family = &tester->families.items[i];

        if (has_several_counters(family))
            test(tester, lag_string(&tester->family_names, i), family->items, family->count);
        free(family->items);
    }

    lag_for_each (site, &tester->sites) {
        free(site->names.items);
        free(site->samples.items);
    }
    free(tester->sites.items);
    free(tester->families.items);
    lag_map_deinit(&tester->site_of);
    lag_strings_deinit(&tester->family_names);
}

void lag_observe_counters(struct lag_observations *table, double greatest_chance)
{
    const struct lag_counters *counters = table->run->counters;
    struct tester tester = {table, greatest_chance};
    LAG_AUTO_VECTOR lag_indexes all = {0};

    if (!counters || !counters->list.count || table->sampling->skips_counters)
        return;

    for (uint32_t sample = 0; sample < table->sampling->spans.count; sample++)
        lag_push(&all, sample);
    lag_for_each (counter, &counters->list)
        test(&tester, counter->name, &(struct pairing){counter, &all}, 1);
    test_families(&tester, counters);
}
