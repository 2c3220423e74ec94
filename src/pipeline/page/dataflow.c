/* Does for the page what `bottlenecks` and `whatif` do for the terminal. */
#include "analysis/dataflow/graph.h"
#include "analysis/dataflow/lifting.h"
#include "analysis/dataflow/participation.h"
#include "analysis/dataflow/whatif.h"
#include "findings/advice.h"
#include "pipeline/page/page.h"
#include "report/page/bottlenecks.h"

enum {
    MOST_WINDOWS = 100,
    MOST_FIXES = 12,
    LEAST_BYTES = 8 * 1024,
};

/* The whole run as one window. It must not be moved once it is set up. */
struct whole {
    struct lag_activity_graph graph;
    struct lag_cutter cutter;
    struct lag_participation participation;
};

static void whole_init(struct whole *whole, const struct lag_activities *activities)
{
    *whole = (struct whole){.cutter = {&whole->graph}};
    lag_build_activity_graph(activities, LAG_NO_TIME, &whole->graph);
    if (whole->graph.start < whole->graph.end)
        lag_measure_participation(
            lag_cut_window(&whole->cutter, whole->graph.start, whole->graph.end),
            LAG_METRIC_PARTICIPATION, &whole->participation);
}

static void whole_deinit(struct whole *whole)
{
    lag_participation_deinit(&whole->participation);
    lag_cutter_deinit(&whole->cutter);
    lag_activity_graph_deinit(&whole->graph);
}

/* The first of 1, 2, 5, 10, 20 and so on that is no less. */
static lag_time round_up(lag_time least)
{
    lag_time power = 1;

    while (power * 5 < least)
        power *= 10;
    if (power >= least)
        return power;
    return power * 2 >= least ? power * 2 : power * 5;
}

static lag_time choose_width(lag_time length)
{
    static const lag_time units[] = {LAG_DAY, LAG_HOUR, LAG_MINUTE};
    lag_time least = (length - 1) / MOST_WINDOWS + 1;

    for (size_t i = 0; i < LAG_COUNT_OF(units); i++) {
        if (least > units[i] / 5 * 2)
            return round_up((least - 1) / units[i] + 1) * units[i];
    }
    return round_up(least);
}

static void add_summaries(struct lag_page *page, const struct whole *whole)
{
    const struct lag_activity_graph *graph = &whole->graph;
    LAG_CLEANUP(lag_cutter_deinit) struct lag_cutter cutter = {graph};
    LAG_CLEANUP(lag_participation_deinit) struct lag_participation window = {0};
    LAG_CLEANUP(lag_summaries_deinit) struct lag_summaries summaries;

    lag_summaries_init(&summaries, &whole->participation, choose_width(graph->end - graph->start));
    for (lag_time start = graph->start, end; start < graph->end; start = end) {
        end = LAG_MIN(lag_next_boundary(start, summaries.width), graph->end);
        lag_measure_participation(lag_cut_window(&cutter, start, end), LAG_METRIC_PARTICIPATION,
                                  &window);
        lag_summaries_add_window(&summaries, &window);
    }
    lag_page_add_summaries(page, &summaries);
}

/* Consumes the prediction and the fixes. They and the summaries are kept whole, or not at all. */
static void add_views(struct lag_page *page, const struct whole *whole,
                      struct lag_prediction *prediction, lag_fixes *fixes, size_t limit)
{
    size_t predictions_before = page->parts[LAG_PART_PREDICTIONS].pending.count;
    size_t summaries_before = page->parts[LAG_PART_BOTTLENECKS].pending.count;

    lag_rank_fixes(fixes, MOST_FIXES);
    lag_page_add_prediction(page, prediction, fixes);
    lag_prediction_deinit(prediction);
    lag_fixes_deinit(fixes);
    add_summaries(page, whole);

    if (lag_page_size(page) > limit) {
        page->parts[LAG_PART_PREDICTIONS].pending.count = predictions_before;
        page->parts[LAG_PART_BOTTLENECKS].pending.count = summaries_before;
        return;
    }
    page->dataflows.kept++;
    lag_page_add_lanes(page, &whole->participation, limit);
}

static void add_work(struct lag_page *page, const struct lag_work *work, size_t limit)
{
    LAG_CLEANUP(lag_activities_deinit) struct lag_activities activities = {0};
    LAG_CLEANUP(whole_deinit) struct whole whole;

    lag_lift_run(work->run, &activities);
    whole_init(&whole, &activities);
    if (!whole.participation.snapshot)
        return;

    LAG_CLEANUP(lag_schedule_deinit) struct lag_schedule schedule;
    struct lag_prediction prediction;
    lag_fixes fixes = {0};

    page->dataflows.all++;
    lag_schedule_init(&schedule, work);
    lag_predict_schedule(&schedule, &(lag_changes){0}, NULL, &prediction);
    lag_advise_on_schedule(&schedule, &fixes);
    add_views(page, &whole, &prediction, &fixes, limit);
}

void lag_page_add_dataflow(struct lag_page *page, const struct lag_run *run, size_t limit)
{
    LAG_CLEANUP(lag_work_deinit) struct lag_work work = {0};

    if (run->traced.count)
        return;

    lag_work_init(&work, run);
    if (work.noun && lag_page_size(page) + LEAST_BYTES > limit)
        page->dataflows.all++;
    else if (work.noun)
        add_work(page, &work, limit);
}

void lag_page_add_activities(struct lag_page *page, const struct lag_activities *activities,
                             size_t limit)
{
    LAG_CLEANUP(whole_deinit) struct whole whole;
    struct lag_prediction prediction;
    lag_fixes fixes = {0};

    whole_init(&whole, activities);
    if (!whole.participation.snapshot)
        return;

    page->dataflows.all++;
    lag_predict_snapshot(whole.participation.snapshot, &(lag_changes){0}, &prediction);
    lag_advise_on_snapshot(&whole.participation, &fixes);
    add_views(page, &whole, &prediction, &fixes, limit);
    lag_page_add_run_of_activities(page);
}
