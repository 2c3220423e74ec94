/* What the page tells of a graph of activities. Each item names the run that is being written. */
#pragma once

#include "model/participation.h"
#include "model/prediction.h"
#include "report/page/page.h"

/* Shares that come by the thousand are written as whole numbers of these. */
#define LAG_PARTS_OF_A_SHARE 10000

/* A participant of the whole run. */
struct lag_contender {
    struct lag_participant whole;
    double weight; /* its greatest claim to a row of its own */
    double share_in_windows;
    uint32_t row; /* or LAG_NONE */
};

/* What a contender had of one window. */
struct lag_turn {
    uint32_t contender;
    uint32_t window;
    float share;
    float time_share;
};

struct lag_contest {
    LAG_VECTOR(struct lag_contender) contenders;
    LAG_VECTOR(struct lag_turn) turns;
    struct lag_map index_of;
};

struct lag_window_mark {
    lag_time end;
    bool has_path;
};

/* The four summaries over time. */
struct lag_summaries {
    const struct lag_participation *whole;
    lag_time width;
    LAG_VECTOR(struct lag_window_mark) windows;
    struct lag_contest contests[LAG_ASPECT_COUNT];
};

/* It borrows `whole`. The windows are then added in order. */
void lag_summaries_init(struct lag_summaries *summaries, const struct lag_participation *whole,
                        lag_time width);
void lag_summaries_add_window(struct lag_summaries *summaries,
                              const struct lag_participation *window);
void lag_summaries_deinit(struct lag_summaries *summaries);

/* With the matrix of messages. */
void lag_page_add_summaries(struct lag_page *page, struct lag_summaries *summaries);

/* A step of that: the member `matrix`. */
void lag_put_message_matrix(struct lag_output *output, const struct lag_participation *whole);

/* The worker timeline, as fine as fits before the page has the size `limit`. */
void lag_page_add_lanes(struct lag_page *page, const struct lag_participation *whole, size_t limit);

void lag_page_add_prediction(struct lag_page *page, const struct lag_prediction *prediction,
                             const lag_fixes *fixes);

static inline double lag_share_of_time(const struct lag_participation *participation, double time)
{
    return time / LAG_MAX(participation->busy_time, 1);
}

static inline void lag_put_parts(struct lag_output *output, double share)
{
    lag_json_count(output, NULL, (uint64_t)(share * LAG_PARTS_OF_A_SHARE + 0.5));
}
