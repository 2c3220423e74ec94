#include "analysis/variance.h"

#include "analysis/correlates.h"
#include "analysis/critical_path.h"

enum {
    MOST_SAMPLES = 20000,
    FEW = 3,
};

/* Of a deviation to its mean. */
#define LEAST_VARIATION 0.05
#define MOST_STEADY_VARIATION 0.25

#define LEAST_SHARE_OF_VARIANCE 0.1
#define LEAST_SHARE_OF_TIME 0.3

/* The operation's time on each path that has it, and the span that holds most of that. */
struct sightings {
    lag_indexes spans;
    lag_samples times;
    double largest_products[FEW]; /* with the request's departure from its mean; least first */
};

static void keep_if_large(double *largest, double product)
{
    for (int i = 0; i < FEW && product > largest[i]; i++) {
        if (i)
            largest[i - 1] = largest[i];
        largest[i] = product;
    }
}

static void sight(const struct lag_paths *paths, const struct lag_hypothesis *hypothesis,
                  struct sightings *ret)
{
    const struct lag_request_type *type = hypothesis->type;
    uint64_t key = lag_operation_key(paths->run, hypothesis->share->example);
    size_t one_in = hypothesis->share->paths / MOST_SAMPLES + 1;

    lag_for_each (index, &type->paths) {
        const struct lag_path *path = &paths->paths.items[*index];
        const struct lag_step *steps = &paths->steps.items[path->first_step];
        const struct lag_step *most = NULL;
        lag_time total = 0;

        for (const struct lag_step *step = steps; step < steps + path->step_count; step++) {
            if (lag_operation_key(paths->run, step->span) != key)
                continue;
            total += step->self;
            most = !most || step->self > most->self ? step : most;
        }

        keep_if_large(ret->largest_products,
                      (double)(total - hypothesis->share->mean) *
                          (double)(lag_span_duration(paths->run, path->root) - type->mean));
        if (most && lag_mix(*index) % one_in == 0) {
            lag_push(&ret->spans, most->span);
            lag_push(&ret->times, (double)total);
        }
    }
}

static double variance_caused(const struct lag_hypothesis *hypothesis)
{
    return hypothesis->share->of_variance * hypothesis->type->deviation *
           hypothesis->type->deviation;
}

/* Reorders the times. What most requests do without is all excess. */
static lag_time excess_of(const struct lag_hypothesis *hypothesis, lag_samples *times)
{
    double presence = (double)hypothesis->share->paths / (double)hypothesis->type->paths.count;
    double usual = presence < 0.5 ? 0 : lag_median(times);

    if (hypothesis->correlate.key)
        usual = (double)hypothesis->correlate.mean_without;
    return (lag_time)(LAG_MAX(lag_mean(times) - usual, 0) * presence);
}

bool lag_has_high_variance(const struct lag_request_type *type)
{
    return type->deviation > (double)type->mean * LEAST_VARIATION;
}

void lag_investigate(const struct lag_paths *paths, struct lag_hypothesis *hypothesis)
{
    struct sightings sightings = {0};
    double from_few = 0;

    sight(paths, hypothesis, &sightings);
    for (int i = 0; i < FEW; i++)
        from_few += sightings.largest_products[i];

    hypothesis->rests_on_few =
        from_few * 2 > variance_caused(hypothesis) * (double)hypothesis->type->paths.count;
    hypothesis->correlate = lag_find_correlate(paths->run, &sightings.spans, &sightings.times);
    hypothesis->excess = excess_of(hypothesis, &sightings.times);
    free(sightings.spans.items);
    free(sightings.times.items);
}

static void group_by_path(const struct lag_paths *paths, struct lag_hypothesis *hypothesis)
{
    const struct lag_request_type *type = hypothesis->type;
    LAG_CLEANUP(lag_request_types_deinit) lag_request_types groups = {0};
    double total = type->deviation * type->deviation * (double)type->paths.count;

    lag_split_by_path(paths, type, &groups);
    hypothesis->groups = groups.count;
    lag_for_each (group, &groups) {
        double departure = (double)(group->mean - type->mean);

        if (total > 0)
            hypothesis->between_groups +=
                departure * departure * (double)group->paths.count / total;
    }
}

static void examine(const struct lag_paths *paths, const struct lag_request_type *type,
                    lag_hypotheses *hypotheses)
{
    struct lag_hypothesis common = {LAG_HYPOTHESIS_TOO_FEW, type};
    bool varies = lag_has_high_variance(type);

    if (type->paths.count < LAG_LEAST_REQUESTS_FOR_VARIANCE) {
        lag_push(hypotheses, common);
        return;
    }
    group_by_path(paths, &common);

    lag_for_each (share, &type->shares) {
        struct lag_hypothesis hypothesis = common;

        hypothesis.share = share;
        if (varies && share->of_variance >= LEAST_SHARE_OF_VARIANCE) {
            hypothesis.kind = LAG_HYPOTHESIS_ERRATIC;
            lag_investigate(paths, &hypothesis);
            lag_push(hypotheses, hypothesis);
        } else if (share->of_time >= LEAST_SHARE_OF_TIME &&
                   share->deviation <= (double)share->mean * MOST_STEADY_VARIATION) {
            hypothesis.kind = LAG_HYPOTHESIS_STEADY;
            lag_push(hypotheses, hypothesis);
        }
    }
}

static double weight_of(const struct lag_hypothesis *hypothesis)
{
    if (hypothesis->kind == LAG_HYPOTHESIS_ERRATIC)
        return variance_caused(hypothesis);
    return hypothesis->share ? (double)hypothesis->share->mean : 0;
}

/* What a few outliers make comes after what holds throughout. */
static int compare_hypotheses(const void *a, const void *b, void *context)
{
    const struct lag_hypothesis *left = a;
    const struct lag_hypothesis *right = b;
    int order = LAG_COMPARE(left->kind, right->kind);

    order = order ?: LAG_COMPARE(left->rests_on_few, right->rests_on_few);
    order = order ?: LAG_COMPARE(weight_of(right), weight_of(left));
    order = order ?: LAG_COMPARE(left->type, right->type);
    return order ?: LAG_COMPARE(left->share, right->share);
}

void lag_explain_variance(const struct lag_paths *paths, lag_hypotheses *ret)
{
    lag_for_each (type, &paths->types)
        examine(paths, type, ret);
    lag_sort(ret, compare_hypotheses, NULL);
}
