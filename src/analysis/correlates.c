#include "analysis/correlates.h"

#include <math.h>

#include "base/association.h"

enum {
    LEAST_SAMPLES = 20,
    /* A key with fewer samples for each of its values is an id. */
    LEAST_FOR_A_VALUE = 5,
    MOST_ANCESTORS = 64,
};

#define GREATEST_CHANCE 0.001
#define LEAST_EXPLAINED 0.1

/* Numbers as groups always fit better than as a line, so they must fit clearly better. */
#define ADVANTAGE_OF_A_LINE 1.25

struct observation {
    uint32_t sample;
    uint32_t holder;
    uint32_t value; /* among the table's words */
    double number;  /* or NAN */
};

typedef LAG_VECTOR(struct observation) column;

struct table {
    const struct lag_run *run;
    const lag_samples *outcomes;
    struct lag_strings keys;
    struct lag_strings values;
    LAG_VECTOR(column) columns; /* by key */
    lag_buffer text;
    size_t tests;
};

/* The value is the table's text. */
static void observe(struct table *table, const char *key, struct observation observation)
{
    uint32_t index = lag_intern(&table->keys, lag_text_of(key));

    if (index == table->columns.count)
        lag_push(&table->columns, (column){0});

    column *seen = &table->columns.items[index];
    if (!seen->count || lag_last(seen).sample != observation.sample) {
        observation.value = lag_intern(&table->values, lag_buffer_text(&table->text));
        lag_push(seen, observation);
    }
    table->text.count = 0;
}

static void observe_tags(struct table *table, struct lag_tag_range range, uint32_t sample,
                         uint32_t holder)
{
    const struct lag_tagging *tagging = &table->run->tagging;

    for (uint32_t i = 0; i < range.count; i++) {
        struct lag_tag tag = tagging->tags.items[range.first + i];
        struct observation observation = {sample, holder};

        if (!lag_tag_number(tagging, tag, &observation.number))
            observation.number = NAN;
        lag_append_tag_value(&table->text, tagging, tag);
        observe(table, lag_string(&tagging->words, tag.key), observation);
    }
}

static void observe_lineage(struct table *table, uint32_t sample, uint32_t span)
{
    const struct lag_run *run = table->run;

    for (int depth = 0; span < run->traced.count && depth < MOST_ANCESTORS; depth++) {
        const struct lag_traced *traced = &run->traced.items[span];

        observe_tags(table, traced->tags, sample, span);
        if (!depth)
            observe_tags(table, run->tagging.emitters.items[traced->emitter].tags, sample, span);
        span = run->spans.parent[span];
    }
}

static void observe_side_tables(struct table *table, const lag_indexes *spans)
{
    const struct lag_run *run = table->run;
    LAG_AUTO_MAP struct lag_map sample_of = {0};

    for (uint32_t sample = 0; sample < spans->count; sample++)
        lag_map_at(&sample_of, spans->items[sample], sample);

    lag_for_each (link, &run->links) {
        uint32_t sample = lag_map_get(&sample_of, link->from);

        if (link->kind != LAG_LINK_RUNS_ON || sample == LAG_NONE)
            continue;
        lag_append_string(&table->text, run->spans.name[link->to]);
        observe(table, lag_span_type_name(run, link->to),
                (struct observation){sample, link->from, .number = NAN});
    }
    lag_for_each (attribute, &run->attributes) {
        const struct lag_attribute_key *key = &run->attribute_keys.items[attribute->key];
        uint32_t sample = lag_map_get(&sample_of, attribute->span);

        if (sample == LAG_NONE)
            continue;
        lag_append_format(&table->text, "%g", attribute->value);
        observe(table, key->meaning == LAG_MEANING_BYTES ? "bytes" : key->label,
                (struct observation){sample, attribute->span, .number = attribute->value});
    }
}

/* The samples that have a key, parted into a slow side and the rest. */
struct split {
    double sums[2];
    double counts[2];
};

static void add_to_side(struct split *split, bool is_slow, double outcome)
{
    split->sums[is_slow] += outcome;
    split->counts[is_slow]++;
}

static double mean_on(const struct split *split, bool is_slow)
{
    return split->counts[is_slow] ? split->sums[is_slow] / split->counts[is_slow] : 0;
}

/* The sum of squares between the sides; 0 if the slow side is not the slower. */
static double worth_of(const struct split *split)
{
    double gap = mean_on(split, true) - mean_on(split, false);

    return gap > 0 ? gap * gap * split->counts[0] * split->counts[1] : 0;
}

static struct lag_correlate correlate_of(struct lag_association association,
                                         const struct split *split, uint32_t holder, char *value)
{
    return (struct lag_correlate){NULL,
                                  value,
                                  holder,
                                  association.explained,
                                  association.chance,
                                  (lag_time)mean_on(split, true),
                                  (lag_time)mean_on(split, false)};
}

static int compare_by_number(const void *a, const void *b, void *context)
{
    const struct observation *left = a;
    const struct observation *right = b;
    int order = LAG_COMPARE(left->number, right->number);

    return (*(const bool *)context ? -order : order) ?: LAG_COMPARE(left->sample, right->sample);
}

/* Finds the threshold that best parts the slow from the rest. */
static struct lag_correlate describe_numbers(const struct table *table, column *seen,
                                             struct lag_association association)
{
    struct split split = {0};
    struct split best = {0};
    const struct observation *edge = seen->items;

    lag_sort(seen, compare_by_number, &association.rises);
    lag_for_each (observation, seen)
        add_to_side(&split, false, table->outcomes->items[observation->sample]);

    lag_for_each (observation, seen) {
        double outcome = table->outcomes->items[observation->sample];

        add_to_side(&split, true, outcome);
        split.sums[false] -= outcome;
        split.counts[false]--;
        if (observation < &lag_last(seen) && observation[1].number != observation->number &&
            worth_of(&split) > worth_of(&best)) {
            best = split;
            edge = observation;
        }
    }
    return correlate_of(association, &best, edge->holder,
                        lag_format("at %s %s", association.rises ? "least" : "most",
                                   lag_string(&table->values, edge->value)));
}

static struct lag_correlate try_numbers(struct table *table, column *seen)
{
    LAG_AUTO_VECTOR lag_samples numbers = {0};
    LAG_AUTO_VECTOR lag_samples outcomes = {0};

    lag_for_each (observation, seen) {
        if (isnan(observation->number))
            return (struct lag_correlate){.chance = 1};
        lag_push(&numbers, observation->number);
        lag_push(&outcomes, table->outcomes->items[observation->sample]);
    }
    if (numbers.count < LEAST_SAMPLES || lag_variance(&numbers) == 0)
        return (struct lag_correlate){.chance = 1};

    struct lag_association association = lag_associate_numbers(&numbers, &outcomes);
    double whole = lag_variance(table->outcomes) * (double)table->outcomes->count;

    /* A key that few have can explain only their part of the variance. */
    association.explained *=
        whole > 0 ? lag_variance(&outcomes) * (double)outcomes.count / whole : 0;
    table->tests++;
    return describe_numbers(table, seen, association);
}

struct group {
    const struct observation *example; /* NULL for the samples without the key */
    double sum;
    double count;
};

typedef LAG_VECTOR(struct group) group_list;

static struct lag_correlate describe_groups(const struct table *table, const column *seen,
                                            const group_list *groups,
                                            struct lag_association association)
{
    double count = (double)table->outcomes->count;
    double sum = lag_mean(table->outcomes) * count;
    const struct observation *example = NULL;
    struct split best = {0};

    lag_for_each (group, groups) {
        struct split split = {{sum - group->sum, group->sum}, {count - group->count, group->count}};

        if (worth_of(&split) > worth_of(&best)) {
            best = split;
            example = group->example;
        }
    }
    return correlate_of(
        association, &best, (example ?: seen->items)->holder,
        lag_duplicate(example ? lag_string(&table->values, example->value) : "absent"));
}

static struct lag_correlate try_groups(struct table *table, const column *seen)
{
    size_t count = table->outcomes->count;
    LAG_AUTO_FREE uint32_t *group_of = lag_new_array(uint32_t, count);
    LAG_AUTO_FREE uint32_t *observed = lag_new_indexes(count);
    LAG_AUTO_MAP struct lag_map group_of_value = {0};
    LAG_AUTO_VECTOR group_list groups = {0};

    for (uint32_t i = 0; i < seen->count; i++)
        observed[seen->items[i].sample] = i;

    lag_reserve(&groups, 1);
    for (size_t sample = 0; sample < count; sample++) {
        const struct observation *own =
            observed[sample] == LAG_NONE ? NULL : &seen->items[observed[sample]];
        uint32_t group =
            *lag_map_at(&group_of_value, own ? own->value : LAG_NONE, (uint32_t)groups.count);

        if (group == groups.count)
            lag_push(&groups, (struct group){own});
        groups.items[group].sum += table->outcomes->items[sample];
        groups.items[group].count++;
        group_of[sample] = group;
    }
    if (groups.count < 2 || (groups.count - 1) * LEAST_FOR_A_VALUE > seen->count)
        return (struct lag_correlate){.chance = 1};

    table->tests++;
    return describe_groups(table, seen, &groups,
                           lag_associate_groups(group_of, groups.count, table->outcomes));
}

typedef LAG_VECTOR(struct lag_correlate) correlates;

static void try_key(struct table *table, uint32_t key, correlates *found)
{
    column *seen = &table->columns.items[key];

    if (seen->count < LEAST_FOR_A_VALUE)
        return;

    struct lag_correlate as_groups = try_groups(table, seen);
    struct lag_correlate as_numbers = try_numbers(table, seen);
    bool is_line =
        as_numbers.value && as_numbers.explained * ADVANTAGE_OF_A_LINE >= as_groups.explained;
    struct lag_correlate better = is_line ? as_numbers : as_groups;

    free(is_line ? as_groups.value : as_numbers.value);
    better.key = lag_duplicate(lag_string(&table->keys, key));
    lag_push(found, better);
}

/* Consumes the others. Bonferroni's correction allows for the number of tests. */
static struct lag_correlate choose(correlates *found, size_t tests)
{
    struct lag_correlate best = {0};

    lag_for_each (candidate, found) {
        struct lag_correlate loser = *candidate;

        candidate->chance *= (double)tests;
        if (candidate->value && candidate->chance <= GREATEST_CHANCE &&
            candidate->explained >= LEAST_EXPLAINED && candidate->explained > best.explained &&
            candidate->mean_with > candidate->mean_without) {
            loser = best;
            best = *candidate;
        }
        free(loser.key);
        free(loser.value);
    }
    return best;
}

struct lag_correlate lag_find_correlate(const struct lag_run *run, const lag_indexes *spans,
                                        const lag_samples *outcomes)
{
    struct table table = {run, outcomes};
    LAG_AUTO_VECTOR correlates found = {0};

    if (spans->count < LEAST_SAMPLES)
        return (struct lag_correlate){0};

    lag_reserve(&table.columns, 1);
    for (uint32_t sample = 0; sample < spans->count; sample++)
        observe_lineage(&table, sample, spans->items[sample]);
    observe_side_tables(&table, spans);

    for (uint32_t key = 0; key < table.columns.count; key++) {
        try_key(&table, key, &found);
        free(table.columns.items[key].items);
    }

    lag_strings_deinit(&table.keys);
    lag_strings_deinit(&table.values);
    free(table.columns.items);
    free(table.text.items);
    return choose(&found, table.tests);
}
