/* A log that keeps naming one worker or host, while its peers name others, is that one's own. */
#include "infer/objects/inference.h"

#include "base/statistics.h"

enum {
    MOST_ROWS_SAMPLED = 2000,
    LEAST_ROWS_PERCENT = 10,
    LEAST_OF_ITS_TYPE_PERCENT = 80,
};

static bool could_own(const struct lag_object_type *type)
{
    return type->form == LAG_ID_HOST || type->plain ||
           lag_is_resource_noun(lag_text_of(type->label));
}

/* The possible owner that the log names most, if it names hardly any other of that type. */
static uint32_t find_favourite(const struct lag_inference *inference,
                               const struct lag_log_rows *log, const bool *may_own)
{
    LAG_AUTO_MAP struct lag_map by_object = {0};
    LAG_AUTO_MAP struct lag_map by_type = {0};
    uint32_t rows = LAG_MIN(log->end - log->first, (uint32_t)MOST_ROWS_SAMPLED);
    uint32_t favourite = LAG_NONE;
    uint32_t most = 0;

    for (uint32_t i = 0; i < rows; i++) {
        const struct lag_row *row =
            &inference->rows.items[log->first + (uint64_t)i * (log->end - log->first) / rows];

        for (unsigned j = 0; j < row->mention_count; j++) {
            uint32_t object = lag_object_in(lag_mentions_of(inference, row)[j]);

            if (!may_own[lag_object_at(inference, object)->type])
                continue;
            lag_map_tally(&by_type, lag_object_at(inference, object)->type);
            if (lag_map_tally(&by_object, object) > most) {
                favourite = object;
                most++;
            }
        }
    }

    if (!lag_at_least(most, rows, LEAST_ROWS_PERCENT) ||
        !lag_at_least(most, lag_map_tally_of(&by_type, lag_object_at(inference, favourite)->type),
                      LEAST_OF_ITS_TYPE_PERCENT))
        return LAG_NONE;
    return favourite;
}

void lag_find_owners_by_content(struct lag_inference *inference)
{
    LAG_AUTO_FREE bool *may_own = lag_new_array(bool, inference->types.count);
    LAG_AUTO_FREE bool *has_rivals = lag_new_array(bool, inference->types.count);
    LAG_AUTO_FREE uint32_t *first_favourite = lag_new_indexes(inference->types.count);
    LAG_AUTO_FREE uint32_t *favourites = lag_new_indexes(inference->logs.count);

    for (uint32_t type = LAG_RUN_TYPE + 1; type < inference->types.count; type++)
        may_own[type] = could_own(lag_type_at(inference, type));

    for (size_t i = 0; i < inference->logs.count; i++) {
        const struct lag_log_rows *log = &inference->logs.items[i];

        favourites[i] = log->owner == LAG_NONE ? find_favourite(inference, log, may_own) : LAG_NONE;
        if (favourites[i] == LAG_NONE)
            continue;

        uint32_t type = lag_object_at(inference, favourites[i])->type;
        if (first_favourite[type] == LAG_NONE)
            first_favourite[type] = favourites[i];
        has_rivals[type] |= first_favourite[type] != favourites[i] ||
                            inference->summary->sources.items[log->source].stream;
    }

    for (size_t i = 0; i < inference->logs.count; i++) {
        if (favourites[i] == LAG_NONE || !has_rivals[lag_object_at(inference, favourites[i])->type])
            continue;
        inference->logs.items[i].owner = favourites[i];
        inference->logs.items[i].owned_by_content = true;
        lag_type_at(inference, lag_object_at(inference, favourites[i])->type)->owns_logs = true;
    }
}
