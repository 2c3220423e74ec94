/* The four summaries, for the whole run and each window. Small participants share a last row. */
#include "report/page/bottlenecks.h"

enum {
    MOST_ROWS = 8,
};

#define LEAST_WEIGHT_FOR_A_ROW 0.0005
#define WEIGHT_OF_TIME 0.25

struct cell {
    double share;
    double time_share;
};

static uint64_t key_of(enum lag_aspect aspect, const struct lag_participant *part)
{
    return lag_pair(part->id, aspect == LAG_ASPECT_COMMUNICATION ? part->to : 0);
}

void lag_summaries_init(struct lag_summaries *summaries, const struct lag_participation *whole,
                        lag_time width)
{
    *summaries = (struct lag_summaries){whole, width};
    for (enum lag_aspect aspect = 0; aspect < LAG_ASPECT_COUNT; aspect++) {
        struct lag_contest *contest = &summaries->contests[aspect];

        lag_for_each (part, &whole->summaries[aspect]) {
            if (part->time <= 0)
                continue;
            lag_map_at(&contest->index_of, key_of(aspect, part),
                       (uint32_t)contest->contenders.count);
            lag_push(&contest->contenders, (struct lag_contender){*part, .row = LAG_NONE});
        }
    }
}

void lag_summaries_add_window(struct lag_summaries *summaries,
                              const struct lag_participation *window)
{
    for (enum lag_aspect aspect = 0; aspect < LAG_ASPECT_COUNT; aspect++) {
        struct lag_contest *contest = &summaries->contests[aspect];

        lag_for_each (part, &window->summaries[aspect]) {
            uint32_t index = lag_map_get(&contest->index_of, key_of(aspect, part));

            if (index == LAG_NONE)
                continue;
            contest->contenders.items[index].share_in_windows += part->share;
            lag_push(&contest->turns,
                     (struct lag_turn){index, (uint32_t)summaries->windows.count,
                                       (float)part->share,
                                       (float)lag_share_of_time(window, part->time)});
        }
    }
    lag_push(&summaries->windows,
             (struct lag_window_mark){window->snapshot->end, window->has_path});
}

void lag_summaries_deinit(struct lag_summaries *summaries)
{
    for (enum lag_aspect aspect = 0; aspect < LAG_ASPECT_COUNT; aspect++) {
        free(summaries->contests[aspect].contenders.items);
        free(summaries->contests[aspect].turns.items);
        lag_map_deinit(&summaries->contests[aspect].index_of);
    }
    free(summaries->windows.items);
}

static int compare_by_weight(const void *a, const void *b, void *context)
{
    const struct lag_contender *contenders = context;
    uint32_t left = *(const uint32_t *)a;
    uint32_t right = *(const uint32_t *)b;

    return LAG_COMPARE(contenders[right].weight, contenders[left].weight)
               ?: LAG_COMPARE(left, right);
}

/* What takes much time gets a row even if it is not critical, since that is the lesson. */
static uint32_t give_rows(const struct lag_summaries *summaries, struct lag_contest *contest)
{
    struct lag_contender *contenders = contest->contenders.items;
    LAG_AUTO_VECTOR lag_indexes order = {0};
    uint32_t rows = 0;

    lag_for_each (contender, &contest->contenders) {
        double in_windows = contender->share_in_windows / (double)summaries->windows.count;
        double of_time = lag_share_of_time(summaries->whole, contender->whole.time);

        contender->weight = LAG_MAX(contender->whole.share, in_windows);
        contender->weight = LAG_MAX(contender->weight, of_time * WEIGHT_OF_TIME);
        lag_push(&order, (uint32_t)(contender - contenders));
    }
    lag_sort(&order, compare_by_weight, contenders);

    bool all_fit = order.count <= MOST_ROWS;
    lag_for_each (index, &order) {
        if (all_fit || !rows ||
            (rows < MOST_ROWS - 1 && contenders[*index].weight >= LEAST_WEIGHT_FOR_A_ROW))
            contenders[*index].row = rows++;
    }
    return rows;
}

static void put_windows_of_row(struct lag_output *output, const struct lag_summaries *summaries,
                               const struct lag_contest *contest, uint32_t row)
{
    LAG_AUTO_FREE struct cell *cells = lag_new_array(struct cell, summaries->windows.count);

    lag_for_each (turn, &contest->turns) {
        if (contest->contenders.items[turn->contender].row == row) {
            cells[turn->window].share += turn->share;
            cells[turn->window].time_share += turn->time_share;
        }
    }

    lag_json_open(output, "windows", '[');
    for (size_t i = 0; i < summaries->windows.count; i++) {
        lag_put_parts(output, cells[i].share);
        lag_put_parts(output, cells[i].time_share);
    }
    lag_json_close(output, ']');
}

static void put_shares(struct lag_output *output, const struct lag_summaries *summaries,
                       const struct lag_participant *part)
{
    lag_json_share(output, "critical", part->share);
    lag_json_share(output, "time", lag_share_of_time(summaries->whole, part->time));
}

static void put_row(struct lag_output *output, const struct lag_summaries *summaries,
                    enum lag_aspect aspect, const struct lag_contender *contender)
{
    const struct lag_activities *activities = summaries->whole->snapshot->activities;
    const struct lag_participant *part = &contender->whole;

    lag_json_open(output, NULL, '{');
    lag_json_string(output, "name", lag_participant_name(activities, aspect, part->id));
    if (aspect == LAG_ASPECT_COMMUNICATION)
        lag_json_string(output, "to", lag_participant_name(activities, aspect, part->to));
    if (aspect == LAG_ASPECT_OPERATOR)
        lag_json_count(output, "workers", part->workers);
    put_shares(output, summaries, part);
    put_windows_of_row(output, summaries, &summaries->contests[aspect], contender->row);
    lag_json_close(output, '}');
}

static void put_summary(struct lag_output *output, struct lag_summaries *summaries,
                        enum lag_aspect aspect)
{
    struct lag_contest *contest = &summaries->contests[aspect];
    size_t folded = contest->contenders.count - give_rows(summaries, contest);
    struct lag_participant rest = {0};

    lag_json_open(output, lag_aspect_name(aspect), '[');
    lag_for_each (contender, &contest->contenders) {
        if (contender->row == LAG_NONE) {
            rest.share += contender->whole.share;
            rest.time += contender->whole.time;
        } else {
            put_row(output, summaries, aspect, contender);
        }
    }
    if (folded) {
        lag_json_open(output, NULL, '{');
        lag_json_count(output, "folded", folded);
        put_shares(output, summaries, &rest);
        put_windows_of_row(output, summaries, contest, LAG_NONE);
        lag_json_close(output, '}');
    }
    lag_json_close(output, ']');
}

/* Activities may be far shorter than a microsecond, so these times are nanoseconds from `start`. */
static void put_windows(struct lag_output *output, const struct lag_summaries *summaries)
{
    lag_json_integer(output, "width", summaries->width);
    lag_json_open(output, "windows", '[');
    lag_for_each (window, &summaries->windows) {
        lag_json_open(output, NULL, '[');
        lag_json_integer(output, NULL, window->end - summaries->whole->snapshot->start);
        lag_json_count(output, NULL, window->has_path);
        lag_json_close(output, ']');
    }
    lag_json_close(output, ']');
}

void lag_page_add_summaries(struct lag_page *page, struct lag_summaries *summaries)
{
    const struct lag_participation *whole = summaries->whole;
    struct lag_output *output = &page->parts[LAG_PART_BOTTLENECKS];

    lag_json_open(output, NULL, '{');
    lag_json_count(output, "run", page->runs.kept);
    lag_json_integer(output, "start", whole->snapshot->start - page->origin);
    lag_json_flag(output, "hasPath", whole->has_path);
    lag_json_number(output, "pathsLog2", whole->has_path ? whole->paths_log2 : 0);
    put_windows(output, summaries);

    lag_json_open(output, "summaries", '{');
    for (enum lag_aspect aspect = 0; aspect < LAG_ASPECT_COUNT; aspect++)
        put_summary(output, summaries, aspect);
    lag_json_close(output, '}');

    lag_put_message_matrix(output, whole);
    lag_json_end_item(output);
}
