#include "infer/bytecode/bytecode.h"

#include "infer/bytecode/study.h"

enum {
    DEEPEST_CALL_OF_LOGGING = 8,
    DEEPEST_CALL_OF_A_CHANNEL = 2,
};

uint32_t lag_keep_name(struct lag_code_study *study, uint32_t string)
{
    return lag_intern(&study->program->strings, lag_class_text(study->classes, string));
}

uint32_t lag_keep_class_name(struct lag_code_study *study, uint32_t string)
{
    LAG_AUTO_FREE char *name = lag_duplicate(lag_class_text(study->classes, string).data);

    for (char *slash = strchr(name, '/'); slash; slash = strchr(slash, '/'))
        *slash = '.';
    return lag_intern(&study->program->strings, lag_text_of(name));
}

static void study_deinit(struct lag_code_study *study)
{
    lag_hierarchy_deinit(&study->hierarchy);
    lag_symbols_deinit(&study->symbols);
    lag_map_deinit(&study->variable_of);
    lag_map_deinit(&study->started);
    free(study->fields.items);
    free(study->roots.items);
    free(study->site_uses.items);
    free(study->routine_of);
    free(study->methods.items);
    free(study->point_uses.items);
}

void lag_study_code(const struct lag_classes *classes, bool whole, struct lag_program *ret)
{
    LAG_CLEANUP(study_deinit)
    struct lag_code_study study = {
        .classes = classes,
        .program = ret,
        .routine_of = lag_new_indexes(classes->methods.count),
    };

    *ret = (struct lag_program){.class_count = classes->list.count};
    lag_hierarchy_init(&study.hierarchy, classes);
    lag_symbols_init(&study.symbols, &study.hierarchy);
    lag_find_sites(&study);
    if (!whole)
        return;

    lag_for_each (site, &study.site_uses)
        lag_routine_for(&study, site->use.method);
    lag_add_callers(&study, 0, DEEPEST_CALL_OF_LOGGING);

    uint32_t first_of_channels = (uint32_t)study.methods.count;
    lag_find_channels(&study);
    lag_add_callers(&study, first_of_channels, DEEPEST_CALL_OF_A_CHANNEL);
    lag_order_routines(&study);
    lag_find_top_levels(&study);
}
