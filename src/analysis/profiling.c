#include "analysis/profiling.h"

#include <math.h>

#include "analysis/critical_path.h"
#include "base/statistics.h"

enum {
    LEAST_STRETCHES = 3,
    LEAST_RANGES_TO_AN_OUTLIER = 3,
};

struct profiler {
    struct lag_profile *profile;
    const struct lag_paths *paths;
    const char *request;
    struct lag_map entry_of_operation;
};

static void add_time(struct profiler *profiler, uint32_t index, size_t stretch, uint32_t span,
                     lag_time time)
{
    struct lag_profile_entry *entry = &profiler->profile->entries.items[index];
    const struct lag_run *run = profiler->paths->run;

    entry->sums[stretch] += (double)time;
    if (time <= entry->most)
        return;
    free(entry->example.text);
    entry->most = time;
    entry->example = lag_evidence_of_span(run, span);
}

/* Runs of one program mostly number their phases alike. The innermost say most. */
static void add_container(struct profiler *profiler, const struct lag_step *step, size_t stretch)
{
    const struct lag_spans *spans = &profiler->paths->run->spans;
    uint32_t index = lag_profile_add(profiler->profile, profiler->request, spans->name[step->span]);

    profiler->profile->entries.items[index].is_container = true;
    add_time(profiler, index, stretch, step->span, step->length);
}

static bool is_innermost_container(const struct lag_paths *paths, const struct lag_path *path,
                                   uint32_t at)
{
    const struct lag_spans *spans = &paths->run->spans;
    const struct lag_step *step = &paths->steps.items[path->first_step + at];

    return at && at + 1 < path->step_count && spans->kind[step->span] == LAG_SPAN_GROUP &&
           spans->parent[step[1].span] == step->span && spans->kind[step[1].span] != LAG_SPAN_GROUP;
}

/* What is an attempt in a run with retries is the work itself in a run without. */
static uint32_t namesake_of(const struct lag_run *run, uint32_t span)
{
    uint32_t parent = run->spans.parent[span];

    return parent != LAG_NONE && run->spans.kind[parent] == LAG_SPAN_UNIT ? parent : span;
}

static void add_steps(struct profiler *profiler, const struct lag_path *path, size_t stretch)
{
    const struct lag_run *run = profiler->paths->run;

    for (uint32_t i = 0; i < path->step_count; i++) {
        const struct lag_step *step = &profiler->paths->steps.items[path->first_step + i];
        uint32_t *index =
            lag_map_at(&profiler->entry_of_operation, lag_operation_key(run, step->span), LAG_NONE);

        if (*index == LAG_NONE) {
            LAG_AUTO_FREE char *label = lag_operation_label(run, namesake_of(run, step->span));

            *index = lag_profile_add(profiler->profile, profiler->request, label);
        }
        add_time(profiler, *index, stretch, step->span, step->self);
        if (is_innermost_container(profiler->paths, path, i))
            add_container(profiler, step, stretch);
    }
}

static uint64_t requests_in(const struct lag_profile_entry *whole)
{
    uint64_t count = 0;

    for (size_t i = 0; i < LAG_PROFILE_STRETCHES; i++)
        count += whole->counts[i];
    return count;
}

static void add_type(struct lag_profile *profile, const struct lag_paths *paths,
                     const struct lag_request_type *type)
{
    LAG_AUTO_FREE char *request =
        lag_operation_label(paths->run, paths->paths.items[type->paths.items[0]].root);
    struct profiler profiler = {profile, paths, request};
    uint32_t whole = lag_profile_add(profile, request, NULL);
    uint64_t earlier = requests_in(&profile->entries.items[whole]);
    size_t count = type->paths.count;

    for (size_t i = 0; i < count; i++) {
        const struct lag_path *path = &paths->paths.items[type->paths.items[i]];

        /* Runs with a request or two each take the stretches in turn. */
        size_t stretch = count < LAG_PROFILE_STRETCHES ? (earlier + i) % LAG_PROFILE_STRETCHES
                                                       : i * LAG_PROFILE_STRETCHES / count;

        profile->entries.items[whole].counts[stretch]++;
        add_time(&profiler, whole, stretch, path->root, lag_span_duration(paths->run, path->root));
        add_steps(&profiler, path, stretch);
    }
    lag_map_deinit(&profiler.entry_of_operation);
}

void lag_add_to_profile(struct lag_profile *profile, const struct lag_run *run)
{
    LAG_CLEANUP(lag_paths_deinit) struct lag_paths paths;

    lag_find_critical_paths(run, &paths);
    lag_find_request_types(&paths);
    lag_for_each (type, &paths.types)
        add_type(profile, &paths, type);
}

/* One wild request must not decide a comparison. Returns what a stretch's mean may count for. */
static double ceiling_of(const lag_samples *means)
{
    double least = INFINITY;
    double greatest = 0;
    double second = 0;

    lag_for_each (mean, means) {
        least = fmin(least, *mean);
        second = fmax(second, fmin(greatest, *mean));
        greatest = fmax(greatest, *mean);
    }

    bool is_wild = means->count == LAG_PROFILE_STRETCHES && greatest > second * 2 &&
                   greatest - second > (second - least) * LEAST_RANGES_TO_AN_OUTLIER;
    return is_wild ? second : INFINITY;
}

struct lag_estimate lag_estimate_of(const struct lag_profile_entry *whole,
                                    const struct lag_profile_entry *entry)
{
    struct lag_estimate estimate = {.requests = requests_in(whole), .error = NAN};
    LAG_AUTO_VECTOR lag_samples means = {0};
    LAG_AUTO_VECTOR lag_samples weights = {0};

    for (size_t i = 0; i < LAG_PROFILE_STRETCHES; i++) {
        if (whole->counts[i]) {
            lag_push(&means, entry ? entry->sums[i] / (double)whole->counts[i] : 0);
            lag_push(&weights, (double)whole->counts[i] / (double)estimate.requests);
        }
    }

    double ceiling = ceiling_of(&means);
    for (size_t i = 0; i < means.count; i++) {
        means.items[i] = fmin(means.items[i], ceiling);
        estimate.mean += means.items[i] * weights.items[i];
    }
    estimate.stretches = means.count;
    estimate.lacks_outlier = isfinite(ceiling);
    if (means.count >= LEAST_STRETCHES)
        estimate.error = sqrt(lag_variance(&means) / (double)(means.count - 1));
    return estimate;
}
