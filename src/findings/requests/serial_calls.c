/* One span makes the same call many times, each after the last: the N+1 of database queries. */
#include "findings/detector.h"
#include "findings/requests/detector.h"

enum {
    LEAST_CALLS = 8,
};

/* The calls of one operation by one span, on one path. */
struct series {
    uint32_t first;
    size_t calls;
    lag_time total;
    lag_time longest;
};

/* All the long series of one operation. */
struct habit {
    struct series worst;
    size_t calls;
    size_t count;
    double excess; /* over the longest call of each series */
};

struct survey {
    const struct lag_paths *paths;
    LAG_VECTOR(struct habit) habits;
    struct lag_map habit_of;
    LAG_VECTOR(struct series) series;
};

static void find_series(struct survey *survey, const struct lag_path *path)
{
    const struct lag_run *run = survey->paths->run;
    LAG_AUTO_MAP struct lag_map series_of = {0};

    survey->series.count = 0;
    for (uint32_t i = 1; i < path->step_count; i++) {
        const struct lag_step *step = &survey->paths->steps.items[path->first_step + i];
        uint64_t key = lag_pair(run->spans.parent[step->span], run->spans.operation[step->span]);
        uint32_t index = *lag_map_at(&series_of, key, (uint32_t)survey->series.count);

        if (index == survey->series.count)
            lag_push(&survey->series, (struct series){step->span});

        struct series *series = &survey->series.items[index];
        series->calls++;
        series->total += step->length;
        series->longest = LAG_MAX(series->longest, step->length);
    }
}

static void add_series(struct survey *survey, const struct series *series)
{
    uint32_t operation = survey->paths->run->spans.operation[series->first];
    uint32_t index = *lag_map_at(&survey->habit_of, operation, (uint32_t)survey->habits.count);

    if (index == survey->habits.count)
        lag_push(&survey->habits, (struct habit){*series});

    struct habit *habit = &survey->habits.items[index];
    habit->worst = series->total > habit->worst.total ? *series : habit->worst;
    habit->calls += series->calls;
    habit->count++;
    habit->excess += (double)(series->total - series->longest);
}

/* The time of a call mostly lies in the spans below it. */
static void claim_calls(struct lag_request_inquiry *inquiry, const struct lag_request_type *type,
                        const struct habit *habit)
{
    const struct lag_run *run = inquiry->paths->run;
    LAG_AUTO_MAP struct lag_map within = {0};
    uint32_t end = lag_trace_end(run, habit->worst.first);

    for (uint32_t span = habit->worst.first; span < end; span++) {
        if (span == habit->worst.first || lag_map_tally_of(&within, run->spans.parent[span])) {
            lag_map_tally(&within, span);
            lag_claim_operation(inquiry, type, span);
        }
    }
}

static void report(struct lag_request_inquiry *inquiry, const struct lag_request_type *type,
                   const struct habit *habit)
{
    const struct lag_run *run = inquiry->paths->run;
    uint32_t caller = run->spans.parent[habit->worst.first];
    LAG_AUTO_FREE char *request = lag_request_label(inquiry->paths, type);
    LAG_AUTO_FREE char *call = lag_operation_label(run, habit->worst.first);
    struct lag_finding *finding = lag_add_request_finding(
        inquiry, "serial calls", type, (lag_time)(habit->excess / (double)type->paths.count),
        lag_format("%s waits for %s %zu times in a row", request, call,
                   habit->calls / habit->count));

    lag_explain(finding, "There %s %s such series in %s, and the worst %zu calls took %s.",
                habit->count == 1 ? "is" : "are", lag_say_count(habit->count).text,
                lag_say_amount(type->paths.count, "request").text, habit->worst.calls,
                lag_say_duration(habit->worst.total).text);
    lag_explain(finding, "Made as one, or side by side, they would save each request up to %s.",
                lag_say_duration(finding->lost).text);
    lag_cite_span(finding, run, habit->worst.first);
    lag_cite_span(finding, run, caller);
    if (finding->severity != LAG_SEVERITY_NOTE)
        claim_calls(inquiry, type, habit);
}

static void examine(struct lag_request_inquiry *inquiry, const struct lag_request_type *type)
{
    struct survey survey = {inquiry->paths};

    lag_reserve(&survey.habits, 1);
    lag_reserve(&survey.series, 1);
    lag_for_each (index, &type->paths) {
        find_series(&survey, &inquiry->paths->paths.items[*index]);
        lag_for_each (series, &survey.series) {
            if (series->calls >= LEAST_CALLS)
                add_series(&survey, series);
        }
    }
    lag_for_each (habit, &survey.habits)
        report(inquiry, type, habit);

    free(survey.habits.items);
    free(survey.series.items);
    lag_map_deinit(&survey.habit_of);
}

void lag_detect_serial_calls(struct lag_request_inquiry *inquiry)
{
    lag_for_each (type, &inquiry->paths->types)
        examine(inquiry, type);
}
