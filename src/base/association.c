#include "base/association.h"

#include <math.h>

static int compare_by_sample(const void *a, const void *b, void *context)
{
    const double *samples = context;

    return LAG_COMPARE(samples[*(const uint32_t *)a], samples[*(const uint32_t *)b]);
}

/* Equal samples share the mean of their ranks. */
static void rank(const lag_samples *samples, lag_samples *ret)
{
    LAG_AUTO_VECTOR lag_indexes order = {0};

    for (uint32_t i = 0; i < samples->count; i++) {
        lag_push(&order, i);
        lag_push(ret, 0);
    }
    lag_sort(&order, compare_by_sample, samples->items);

    for (size_t first = 0, end = 0; first < order.count; first = end) {
        do
            end++;
        while (end < order.count &&
               samples->items[order.items[end]] == samples->items[order.items[first]]);
        for (size_t i = first; i < end; i++)
            ret->items[order.items[i]] = (double)(first + end) / 2;
    }
}

static double correlation(const lag_samples *a, const lag_samples *b)
{
    double spread = sqrt(lag_variance(a)) * sqrt(lag_variance(b));
    double mean_a = lag_mean(a);
    double mean_b = lag_mean(b);
    double sum = 0;

    if (!isnormal(spread))
        return 0;
    for (size_t i = 0; i < a->count && i < b->count; i++)
        sum += (a->items[i] - mean_a) * (b->items[i] - mean_b);
    return sum / (double)a->count / spread;
}

struct lag_association lag_associate_numbers(const lag_samples *numbers,
                                             const lag_samples *outcomes)
{
    LAG_AUTO_VECTOR lag_samples number_ranks = {0};
    LAG_AUTO_VECTOR lag_samples outcome_ranks = {0};

    rank(numbers, &number_ranks);
    rank(outcomes, &outcome_ranks);

    double by_rank = correlation(&number_ranks, &outcome_ranks);
    double linear = correlation(numbers, outcomes);
    return (struct lag_association){
        .explained = linear * linear,
        .chance = erfc(fabs(by_rank) * sqrt(((double)numbers->count - 1) / 2)),
        .rises = by_rank > 0,
    };
}

double lag_share_between(const uint32_t *groups, size_t group_count, const lag_samples *outcomes)
{
    LAG_AUTO_FREE double *departures = lag_new_array(double, group_count);
    LAG_AUTO_FREE double *sizes = lag_new_array(double, group_count);
    double total = lag_variance(outcomes) * (double)outcomes->count;
    double mean = lag_mean(outcomes);
    double between = 0;

    for (size_t i = 0; i < outcomes->count; i++) {
        departures[groups[i]] += outcomes->items[i] - mean;
        sizes[groups[i]]++;
    }
    for (size_t group = 0; group < group_count; group++)
        between += departures[group] * departures[group] / sizes[group];
    return total > 0 ? between / total : 0;
}

/* The upper tail of chi squared, by the cube root of Wilson and Hilferty. */
static double chi_squared_tail(double statistic, double freedom)
{
    double variance = 2 / (9 * freedom);

    return erfc((cbrt(statistic / freedom) - 1 + variance) / sqrt(2 * variance)) / 2;
}

struct lag_association lag_associate_groups(const uint32_t *groups, size_t group_count,
                                            const lag_samples *outcomes)
{
    LAG_AUTO_VECTOR lag_samples ranks = {0};
    double count = (double)outcomes->count;
    double freedom = (double)group_count - 1;

    if (group_count < 2 || outcomes->count <= group_count)
        return (struct lag_association){.chance = 1};
    rank(outcomes, &ranks);

    /* Many groups explain some of anything, and that much is taken off. */
    double unexplained = 1 - lag_share_between(groups, group_count, outcomes);
    return (struct lag_association){
        .explained = 1 - unexplained * (count - 1) / (count - 1 - freedom),
        .chance =
            chi_squared_tail(lag_share_between(groups, group_count, &ranks) * (count - 1), freedom),
    };
}

/* How much of each sample's departure from the mean is left in the next. */
static double persistence(const lag_samples *series)
{
    if (series->count < 3)
        return 0;

    lag_samples earlier = {series->items, series->count - 1};
    lag_samples later = {series->items + 1, series->count - 1};
    return correlation(&earlier, &later);
}

static void add_news(lag_samples *into, const lag_samples *series, double carried)
{
    LAG_AUTO_VECTOR lag_samples news = {0};

    for (size_t i = 1; i < series->count; i++)
        lag_push(&news, series->items[i] - carried * series->items[i - 1]);

    double mean = lag_mean(&news);
    lag_for_each (item, &news)
        lag_push(into, *item - mean);
}

void lag_add_paired_series(struct lag_paired_series *pair, const lag_samples *drivers,
                           const lag_samples *outcomes)
{
    double carried = persistence(drivers);

    add_news(&pair->drivers, drivers, carried);
    add_news(&pair->outcomes, outcomes, carried);
}

/* By Fisher's transformation, with Bartlett's allowance for the persistence that is left. */
double lag_chance_of_series(const struct lag_paired_series *pair)
{
    const double nearly_one = 0.9999;
    const double lost_to_fitting = 3;
    double shared = fmax(persistence(&pair->drivers) * persistence(&pair->outcomes), 0);
    double freedom = (double)pair->drivers.count * (1 - shared) / (1 + shared) - lost_to_fitting;
    double strength = fmin(fabs(correlation(&pair->drivers, &pair->outcomes)), nearly_one);

    return freedom > 0 ? erfc(atanh(strength) * sqrt(freedom / 2)) : 1;
}

void lag_paired_series_deinit(struct lag_paired_series *pair)
{
    free(pair->drivers.items);
    free(pair->outcomes.items);
}

double lag_student_of(double z, double freedom)
{
    return sqrt(freedom * expm1(z * z * (freedom - 1.5) / ((freedom - 1) * (freedom - 1))));
}
