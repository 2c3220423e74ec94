#include "infer/requests/requests.h"

#include "infer/requests/stitching.h"

static void stitching_deinit(struct lag_stitching *stitching)
{
    lag_for_each (column, &stitching->columns)
        free(column->values.items);
    lag_for_each (key, &stitching->keys)
        lag_map_deinit(&key->sentinels);
    lag_bonds_deinit(&stitching->bonds);
    lag_groups_deinit(&stitching->rows);
    lag_groups_deinit(&stitching->columns_of);
    lag_groups_deinit(&stitching->readings_of);
    lag_map_deinit(&stitching->holder_of);
    lag_map_deinit(&stitching->reuses);
    free(stitching->text.items);
    free(stitching->order.items);
    free(stitching->row_of);
    free(stitching->columns.items);
    free(stitching->keys.items);
    free(stitching->readings.items);
    free(stitching->segments.items);
}

void lag_stitch_requests(const struct lag_summary *summary, const struct lag_program *program,
                         struct lag_requests *ret)
{
    LAG_CLEANUP(stitching_deinit) struct lag_stitching stitching = {summary, program, ret};

    *ret = (struct lag_requests){program};
    lag_bonds_init(&stitching.bonds, program);
    lag_gather_records(&stitching);
    lag_place_records(&stitching);
    lag_fill_columns(&stitching);
    lag_find_keys(&stitching);
    lag_cut_threads(&stitching);
    lag_join_by_keys(&stitching);
    lag_join_hand_offs(&stitching);
    lag_tabulate_requests(&stitching);
}
