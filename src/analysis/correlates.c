#include "analysis/correlates.h"

#include <math.h>

#include "analysis/observations.h"
#include "base/association.h"

enum {
    LEAST_SAMPLES = 20,
    /* A key with fewer samples for each of its values is an id. */
    LEAST_FOR_A_VALUE = 5,
};

#define GREATEST_CHANCE 0.001
#define LEAST_EXPLAINED 0.1

/* Numbers as groups always fit better than as a line, so they must fit clearly better. */
#define ADVANTAGE_OF_A_LINE 1.25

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
    const struct lag_observation *left = a;
    const struct lag_observation *right = b;
    int order = LAG_COMPARE(left->number, right->number);

    return (*(const bool *)context ? -order : order) ?: LAG_COMPARE(left->sample, right->sample);
}

/* Finds the threshold that best parts the slow from the rest. */
static struct lag_correlate describe_numbers(const struct lag_observations *table,
                                             struct lag_observed_key *key,
                                             struct lag_association association)
{
    struct split split = {0};
    struct split best = {0};
    const struct lag_observation *edge = key->seen.items;

    lag_sort(&key->seen, compare_by_number, &association.rises);
    lag_for_each (observation, &key->seen)
        add_to_side(&split, false, table->outcomes->items[observation->sample]);

    lag_for_each (observation, &key->seen) {
        double outcome = table->outcomes->items[observation->sample];

        add_to_side(&split, true, outcome);
        split.sums[false] -= outcome;
        split.counts[false]--;
        if (observation < &lag_last(&key->seen) && observation[1].number != observation->number &&
            worth_of(&split) > worth_of(&best)) {
            best = split;
            edge = observation;
        }
    }
    return correlate_of(association, &best, edge->holder,
                        lag_format("at %s %s", association.rises ? "least" : "most",
                                   lag_string(&table->values, edge->value)));
}

static struct lag_correlate try_numbers(struct lag_observations *table,
                                        struct lag_observed_key *key)
{
    LAG_AUTO_VECTOR lag_samples numbers = {0};
    LAG_AUTO_VECTOR lag_samples outcomes = {0};

    lag_for_each (observation, &key->seen) {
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
    return describe_numbers(table, key, association);
}

struct group {
    const struct lag_observation *example; /* NULL for the samples without the key */
    double sum;
    double count;
};

typedef LAG_VECTOR(struct group) group_list;

static struct lag_correlate describe_groups(const struct lag_observations *table,
                                            const struct lag_observed_key *key,
                                            const group_list *groups,
                                            struct lag_association association)
{
    double count = (double)table->outcomes->count;
    double sum = lag_mean(table->outcomes) * count;
    const struct lag_observation *example = NULL;
    struct split best = {0};

    lag_for_each (group, groups) {
        struct split split = {{sum - group->sum, group->sum}, {count - group->count, group->count}};

        if (worth_of(&split) > worth_of(&best)) {
            best = split;
            example = group->example;
        }
    }
    return correlate_of(
        association, &best, (example ?: key->seen.items)->holder,
        lag_duplicate(example ? lag_string(&table->values, example->value) : "absent"));
}

static struct lag_correlate try_groups(struct lag_observations *table,
                                       const struct lag_observed_key *key)
{
    size_t count = table->outcomes->count;
    LAG_AUTO_FREE uint32_t *group_of = lag_new_array(uint32_t, count);
    LAG_AUTO_FREE uint32_t *observed = lag_new_indexes(count);
    LAG_AUTO_MAP struct lag_map group_of_value = {0};
    LAG_AUTO_VECTOR group_list groups = {0};

    for (uint32_t i = 0; i < key->seen.count; i++)
        observed[key->seen.items[i].sample] = i;

    lag_reserve(&groups, 1);
    for (size_t sample = 0; sample < count; sample++) {
        const struct lag_observation *own =
            observed[sample] == LAG_NONE ? NULL : &key->seen.items[observed[sample]];
        uint32_t group =
            *lag_map_at(&group_of_value, own ? own->value : LAG_NONE, (uint32_t)groups.count);

        if (group == groups.count)
            lag_push(&groups, (struct group){own});
        groups.items[group].sum += table->outcomes->items[sample];
        groups.items[group].count++;
        group_of[sample] = group;
    }
    if (groups.count < 2 || (groups.count - 1) * LEAST_FOR_A_VALUE > key->seen.count)
        return (struct lag_correlate){.chance = 1};

    table->tests++;
    return describe_groups(table, key, &groups,
                           lag_associate_groups(group_of, groups.count, table->outcomes));
}

typedef LAG_VECTOR(struct lag_correlate) correlates;

static void try_key(struct lag_observations *table, uint32_t index, correlates *found)
{
    struct lag_observed_key *key = &table->keys.items[index];

    if (key->seen.count < LEAST_FOR_A_VALUE)
        return;

    struct lag_correlate as_groups =
        key->is_counter ? (struct lag_correlate){.chance = 1} : try_groups(table, key);
    struct lag_correlate as_numbers = try_numbers(table, key);
    bool is_line =
        as_numbers.value && as_numbers.explained * ADVANTAGE_OF_A_LINE >= as_groups.explained;
    struct lag_correlate better = is_line ? as_numbers : as_groups;

    free(is_line ? as_groups.value : as_numbers.value);
    better.key = lag_duplicate(lag_string(&table->names, index));
    better.is_counter = key->is_counter;
    better.chance = LAG_MAX(better.chance, key->chance);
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
    LAG_CLEANUP(lag_observations_deinit) struct lag_observations table = {run, spans, outcomes};
    LAG_AUTO_VECTOR correlates found = {0};

    if (spans->count < LEAST_SAMPLES)
        return (struct lag_correlate){0};

    lag_observe_attributes(&table);
    lag_observe_counters(&table, GREATEST_CHANCE);
    for (uint32_t key = 0; key < table.keys.count; key++)
        try_key(&table, key, &found);
    return choose(&found, table.tests);
}
