#include "analysis/observations.h"

#include <math.h>

enum {
    MOST_ANCESTORS = 64,
};

struct lag_observed_key *lag_observe(struct lag_observations *table, const char *name,
                                     struct lag_observation observation)
{
    uint32_t index = lag_intern(&table->names, lag_text_of(name));

    lag_reserve(&table->keys, 1);
    if (index == table->keys.count)
        lag_push(&table->keys, (struct lag_observed_key){0});

    struct lag_observed_key *key = &table->keys.items[index];
    if (!key->seen.count || lag_last(&key->seen).sample != observation.sample) {
        observation.value = lag_intern(&table->values, lag_buffer_text(&table->text));
        lag_push(&key->seen, observation);
    }
    table->text.count = 0;
    return key;
}

/* The prefix goes before each key. What a span says of its own failure is an effect, and no cause.
 */
static void observe_tags(struct lag_observations *table, const char *prefix,
                         struct lag_tag_range range, uint32_t sample, uint32_t holder)
{
    const struct lag_tagging *tagging = &table->run->tagging;

    for (uint32_t i = 0; i < range.count; i++) {
        struct lag_tag tag = tagging->tags.items[range.first + i];
        struct lag_observation observation = {sample, holder};
        const char *key = lag_string(&tagging->words, tag.key);

        if (strcmp(key, LAG_STATUS_MESSAGE_KEY) == 0)
            continue;
        if (!lag_tag_number(tagging, tag, &observation.number))
            observation.number = NAN;
        lag_append_tag_value(&table->text, tagging, tag);

        LAG_AUTO_FREE char *prefixed = prefix ? lag_format("%s%s", prefix, key) : NULL;
        lag_observe(table, prefixed ?: key, observation);
    }
}

/* A call's own time is the way to its server and the queue there. Trees are stored level by level.
 */
static void observe_callee(struct lag_observations *table, uint32_t sample, uint32_t span)
{
    const struct lag_run *run = table->run;
    uint32_t child = span + 1;

    while (child < run->spans.count && run->spans.parent[child] < span)
        child++;
    if (child < run->spans.count && run->spans.parent[child] == span &&
        run->traced.items[child].emitter != run->traced.items[span].emitter)
        observe_tags(table, LAG_CALLEE_PREFIX,
                     run->tagging.emitters.items[run->traced.items[child].emitter].tags, sample,
                     span);
}

static void observe_lineage(struct lag_observations *table, uint32_t sample, uint32_t span)
{
    const struct lag_run *run = table->run;

    if (span >= run->traced.count)
        return;
    observe_tags(table, NULL, run->traced.items[span].tags, sample, span);
    observe_tags(table, NULL, run->tagging.emitters.items[run->traced.items[span].emitter].tags,
                 sample, span);
    observe_callee(table, sample, span);

    for (int depth = 0; run->spans.parent[span] != LAG_NONE && depth < MOST_ANCESTORS; depth++) {
        span = run->spans.parent[span];
        observe_tags(table, NULL, run->traced.items[span].tags, sample, span);
    }
}

static void observe_side_tables(struct lag_observations *table)
{
    const lag_indexes *spans = &table->sampling->spans;
    const struct lag_run *run = table->run;
    LAG_AUTO_MAP struct lag_map sample_of = {0};

    for (uint32_t sample = 0; sample < spans->count; sample++)
        lag_map_at(&sample_of, spans->items[sample], sample);

    lag_for_each (link, &run->links) {
        uint32_t sample = lag_map_get(&sample_of, link->from);

        if (link->kind != LAG_LINK_RUNS_ON || sample == LAG_NONE)
            continue;
        lag_append_string(&table->text, run->spans.name[link->to]);
        lag_observe(table, lag_span_type_name(run, link->to),
                    (struct lag_observation){sample, link->from, .number = NAN});
    }
    lag_for_each (attribute, &run->attributes) {
        const struct lag_attribute_key *key = &run->attribute_keys.items[attribute->key];
        uint32_t sample = lag_map_get(&sample_of, attribute->span);

        if (sample == LAG_NONE)
            continue;
        lag_append_format(&table->text, "%g", attribute->value);
        lag_observe(table, key->meaning == LAG_MEANING_BYTES ? "bytes" : key->label,
                    (struct lag_observation){sample, attribute->span, .number = attribute->value});
    }
}

void lag_observe_attributes(struct lag_observations *table)
{
    const struct lag_sampling *sampling = table->sampling;
    size_t next = 0;

    for (uint32_t sample = 0; sample < sampling->spans.count; sample++) {
        observe_lineage(table, sample, sampling->spans.items[sample]);
        for (;
             next < sampling->bystanders.count && sampling->bystanders.items[next].sample == sample;
             next++) {
            uint32_t span = sampling->bystanders.items[next].span;

            observe_tags(table, NULL, table->run->traced.items[span].tags, sample, span);
        }
    }
    observe_side_tables(table);
}

void lag_observe_time(struct lag_observations *table)
{
    const lag_indexes *spans = &table->sampling->spans;

    for (uint32_t sample = 0; sample < spans->count; sample++) {
        lag_time start = table->run->spans.start[spans->items[sample]];

        lag_append_time_of_day(&table->text, start);
        lag_observe(table, "the time",
                    (struct lag_observation){sample, spans->items[sample], 0, (double)start})
            ->is_time = true;
    }
}

void lag_observations_deinit(struct lag_observations *table)
{
    lag_for_each (key, &table->keys)
        free(key->seen.items);
    free(table->keys.items);
    lag_strings_deinit(&table->names);
    lag_strings_deinit(&table->values);
    free(table->text.items);
}
