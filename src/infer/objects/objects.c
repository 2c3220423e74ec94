#include "infer/objects/inference.h"

void lag_infer_run(const struct lag_vocabulary *vocabulary, const struct lag_scopes *scopes,
                   uint32_t index, bool with_marks, struct lag_run *ret)
{
    LAG_CLEANUP(lag_inference_deinit)
    struct lag_inference inference = {
        .vocabulary = vocabulary,
        .summary = vocabulary->summary,
        .scopes = scopes,
        .scope = index,
        .work_type = LAG_NONE,
    };

    /* Which values are ids, and which ids are one object. */
    lag_collect_mentions(&inference);
    lag_join_spellings(&inference);
    lag_drop_non_ids(&inference);
    lag_key_indexes(&inference);
    lag_find_nested_ids(&inference);

    bool merged = lag_merge_aliases(&inference);
    if (lag_end_trials(&inference) || merged) {
        lag_regroup(&inference);
        lag_relate(&inference, 1);
    }

    /* How the objects stand to each other, and what became of each. */
    lag_rank_types(&inference);
    lag_find_subjects(&inference);
    lag_find_lifetimes(&inference);
    lag_find_enclosures(&inference);
    lag_assign_roles(&inference);

    *ret = (struct lag_run){0};
    lag_emit_spans(&inference, ret);
    lag_emit_logs(&inference, ret);
    lag_emit_links(&inference, ret);
    lag_emit_observations(&inference, ret);
    if (with_marks)
        lag_emit_marks(&inference, ret);
}
