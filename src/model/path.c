#include "model/path.h"

char *lag_operation_label(const struct lag_run *run, uint32_t span)
{
    if (span >= run->traced.count)
        return lag_duplicate(lag_span_type_name(run, span));
    return lag_format("%s:%s", lag_span_service(run, span),
                      run->operation_names.items[run->spans.operation[span]]);
}

char *lag_kind_label(const struct lag_run *run, uint32_t span, bool has_other_kinds)
{
    if (span >= run->traced.count && has_other_kinds)
        return lag_format("%s like %s", lag_span_type_name(run, span), run->spans.name[span]);
    return lag_operation_label(run, span);
}

char *lag_request_label(const struct lag_paths *paths, const struct lag_request_type *type)
{
    return lag_kind_label(paths->run, paths->paths.items[type->paths.items[0]].root,
                          paths->types.count > 1);
}

const struct lag_operation_share *lag_share_of(const struct lag_run *run,
                                               const struct lag_request_type *type, uint32_t span)
{
    uint32_t index = lag_map_get(&type->share_of, lag_operation_key(run, span));

    return index == LAG_NONE ? NULL : &type->shares.items[index];
}

uint32_t lag_hypothesis_example(const struct lag_hypothesis *hypothesis)
{
    const struct lag_correlate *correlate = &hypothesis->correlate;

    return correlate->key && correlate->example != LAG_NONE ? correlate->example
                                                            : hypothesis->share->example;
}

void lag_correlate_deinit(struct lag_correlate *correlate)
{
    free(correlate->key);
    free(correlate->value);
    free(correlate->rival);
    lag_picture_deinit(&correlate->picture);
}

static void request_type_deinit(struct lag_request_type *type)
{
    free(type->paths.items);
    free(type->shares.items);
    lag_map_deinit(&type->share_of);
    if (type->core) {
        free(type->core->paths.items);
        free(type->core->shares.items);
        lag_map_deinit(&type->core->share_of);
        free(type->core);
    }
}

void lag_request_types_deinit(lag_request_types *types)
{
    lag_for_each (type, types)
        request_type_deinit(type);
    free(types->items);
}

void lag_path_groups_deinit(lag_path_groups *groups)
{
    lag_for_each (group, groups) {
        request_type_deinit(&group->own);
        lag_correlate_deinit(&group->correlate);
    }
    free(groups->items);
}

void lag_paths_deinit(struct lag_paths *paths)
{
    lag_request_types_deinit(&paths->types);
    free(paths->paths.items);
    free(paths->steps.items);
}

void lag_hypotheses_deinit(lag_hypotheses *hypotheses)
{
    lag_for_each (hypothesis, hypotheses)
        lag_correlate_deinit(&hypothesis->correlate);
    free(hypotheses->items);
}
