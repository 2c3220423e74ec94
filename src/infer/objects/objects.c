#include "infer/objects/inference.h"

/* Which values are ids, and which ids are one object. */
static void find_objects(struct lag_inference *inference)
{
    lag_collect_mentions(inference);
    lag_find_units(inference);
    lag_part_joined_files(inference);
    lag_move_stamps_to_ends(inference);
    lag_join_spellings(inference);
    lag_join_kinds(inference);
    lag_drop_non_ids(inference);
    lag_find_owners_by_content(inference);
    lag_key_indexes(inference);
    lag_find_nested_ids(inference);

    bool merged = lag_merge_aliases(inference);
    if (lag_end_trials(inference) || merged)
        lag_regroup_with_relations(inference);
}

/* How the objects stand to each other, and what became of each. */
static void find_structure(struct lag_inference *inference)
{
    lag_rank_types(inference);
    lag_find_subjects(inference);
    lag_find_lifetimes(inference);
    lag_find_enclosures(inference);
    lag_assign_roles(inference);
    lag_guess_starts(inference);
}

static void emit(struct lag_inference *inference, struct lag_extras extras, struct lag_run *run)
{
    lag_emit_spans(inference, run);
    lag_emit_operations(inference, run);
    lag_emit_logs(inference, run);
    lag_emit_links(inference, run);
    lag_emit_repeats(inference, run);
    lag_emit_restarts(inference, run);
    lag_emit_observations(inference, run);
    lag_emit_waits(inference, run);
    lag_emit_clock_gaps(inference, run);
    if (extras.marks)
        lag_emit_marks(inference, run);
    if (extras.reasons)
        lag_emit_reasons(inference, run);
}

void lag_infer_run(const struct lag_vocabulary *vocabulary, const struct lag_scopes *scopes,
                   uint32_t index, struct lag_extras extras, struct lag_run *ret)
{
    const struct lag_inference fresh = {
        .vocabulary = vocabulary,
        .summary = vocabulary->summary,
        .scopes = scopes,
        .scope = index,
        .explained = extras.reasons ? ret : NULL,
        .work_type = LAG_NONE,
    };
    LAG_CLEANUP(lag_inference_deinit) struct lag_inference inference = fresh;

    *ret = (struct lag_run){0};
    find_objects(&inference);
    find_structure(&inference);

    /* Only now is it known which durations belong to no id. Their records need relating too. */
    LAG_AUTO_FREE bool *unnamed_work = lag_find_unnamed_work(&inference);
    if (unnamed_work) {
        lag_inference_deinit(&inference);
        inference = fresh;
        inference.unnamed_work = unnamed_work;
        inference.heeds_weak_verbs = true;
        ret->reasons.count = 0;
        find_objects(&inference);
        find_structure(&inference);
    }
    emit(&inference, extras, ret);
}
