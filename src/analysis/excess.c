#include "analysis/excess.h"

#include "base/map.h"
#include "base/statistics.h"

enum {
    LEAST_RATIO = 2,
    LEAST_PEERS = 2,
};

struct tally {
    lag_samples suspects;
    lag_samples peers;
    const struct lag_attribute *largest;
};

/* A span that has an attribute several times counts with the greatest value. */
static void tally_attributes(const struct lag_run *run, const uint8_t *sides, struct tally *tallies)
{
    LAG_AUTO_MAP struct lag_map sample_of = {0};

    lag_for_each (attribute, &run->attributes) {
        if (sides[attribute->span] == LAG_SIDE_NEITHER)
            continue;

        struct tally *tally = &tallies[attribute->key];
        bool is_suspect = sides[attribute->span] == LAG_SIDE_SUSPECT;
        lag_samples *samples = is_suspect ? &tally->suspects : &tally->peers;
        uint32_t index = *lag_map_at(&sample_of, lag_pair(attribute->span, attribute->key),
                                     (uint32_t)samples->count);

        if (index == samples->count)
            lag_push(samples, 0);
        samples->items[index] = LAG_MAX(samples->items[index], attribute->value);
        if (is_suspect && (!tally->largest || attribute->value > tally->largest->value))
            tally->largest = attribute;
    }
}

static bool is_more_telling(const struct lag_run *run, const struct lag_excess *excess,
                            const struct lag_excess *best)
{
    if (!best->largest)
        return true;

    enum lag_meaning meaning = run->attribute_keys.items[excess->largest->key].meaning;
    enum lag_meaning best_meaning = run->attribute_keys.items[best->largest->key].meaning;

    return meaning == best_meaning ? excess->suspects > best->suspects
                                   : meaning == LAG_MEANING_BYTES;
}

struct lag_excess lag_find_excess(const struct lag_run *run, const uint8_t *sides,
                                  double peer_quantile)
{
    LAG_AUTO_FREE struct tally *tallies = lag_new_array(struct tally, run->attribute_keys.count);
    struct lag_excess best = {0};

    tally_attributes(run, sides, tallies);
    for (size_t key = 0; key < run->attribute_keys.count; key++) {
        struct tally *tally = &tallies[key];
        struct lag_excess excess = {tally->largest, lag_median(&tally->suspects),
                                    lag_quantile(&tally->peers, peer_quantile)};
        bool stands_out = tally->peers.count >= LEAST_PEERS && excess.peers > 0 &&
                          excess.suspects >= excess.peers * LEAST_RATIO;

        if (stands_out && is_more_telling(run, &excess, &best))
            best = excess;
        free(tally->suspects.items);
        free(tally->peers.items);
    }
    return best;
}
