/* Messages from worker to worker. Those whose messages matter least share the last row and column.
 */
#include "report/page/bottlenecks.h"

enum {
    MOST_WORKERS = 12,
};

struct traffic {
    uint32_t worker;
    uint32_t channels;
    double share;
    double time;
};

typedef LAG_VECTOR(struct traffic) traffics;

static void add_channel(struct traffic *traffic, const struct lag_participant *channel)
{
    traffic->channels++;
    traffic->share += channel->share;
    traffic->time += channel->time;
}

static int compare_traffic(const void *a, const void *b, void *context)
{
    const struct traffic *left = a;
    const struct traffic *right = b;

    int order = LAG_COMPARE(right->share, left->share);

    order = order ?: LAG_COMPARE(right->time, left->time);
    order = order ?: LAG_COMPARE(right->channels, left->channels);
    return order ?: LAG_COMPARE(left->worker, right->worker);
}

/* Those that send or receive. */
static void rank_workers(const struct lag_participation *whole, traffics *ret)
{
    for (uint32_t i = 0; i < lag_strings_count(&whole->snapshot->activities->workers); i++)
        lag_push(ret, (struct traffic){i});
    if (!ret->count)
        return;

    lag_for_each (channel, &whole->summaries[LAG_ASPECT_COMMUNICATION]) {
        add_channel(&ret->items[channel->id], channel);
        add_channel(&ret->items[channel->to], channel);
    }
    lag_sort(ret, compare_traffic, NULL);
    while (ret->count && !lag_last(ret).channels)
        ret->count--;
}

static size_t place_of(const traffics *ranked, size_t named, uint32_t worker)
{
    size_t place = 0;

    while (place < named && ranked->items[place].worker != worker)
        place++;
    return place;
}

static void put_cells(struct lag_output *output, const struct lag_participation *whole,
                      const traffics *ranked, size_t named)
{
    struct traffic cells[MOST_WORKERS + 1][MOST_WORKERS + 1] = {0};

    lag_for_each (channel, &whole->summaries[LAG_ASPECT_COMMUNICATION]) {
        size_t from = place_of(ranked, named, channel->id);

        add_channel(&cells[from][place_of(ranked, named, channel->to)], channel);
    }

    lag_json_open(output, "cells", '[');
    for (size_t from = 0; from <= named; from++) {
        for (size_t to = 0; to <= named; to++) {
            if (!cells[from][to].channels)
                continue;
            lag_json_open(output, NULL, '[');
            lag_json_count(output, NULL, from);
            lag_json_count(output, NULL, to);
            lag_json_share(output, NULL, cells[from][to].share);
            lag_json_share(output, NULL, lag_share_of_time(whole, cells[from][to].time));
            lag_json_close(output, ']');
        }
    }
    lag_json_close(output, ']');
}

void lag_put_message_matrix(struct lag_output *output, const struct lag_participation *whole)
{
    const struct lag_strings *workers = &whole->snapshot->activities->workers;
    LAG_AUTO_VECTOR traffics ranked = {0};

    rank_workers(whole, &ranked);

    size_t named = LAG_MIN(ranked.count, (size_t)MOST_WORKERS);
    lag_json_open(output, "matrix", '{');
    lag_json_open(output, "workers", '[');
    for (size_t i = 0; i < named; i++)
        lag_json_string(output, NULL, lag_string(workers, ranked.items[i].worker));
    lag_json_close(output, ']');
    lag_json_count(output, "folded", ranked.count - named);
    put_cells(output, whole, &ranked, named);
    lag_json_close(output, '}');
}
