#include "model/template.h"

const char *lag_hole_kind_name(enum lag_hole_kind kind)
{
    static const char *const names[] = {
        [LAG_HOLE_ID] = "id",
        [LAG_HOLE_MEASUREMENT] = "measurement",
        [LAG_HOLE_OTHER] = "other",
    };

    return names[kind];
}

void lag_templates_deinit(struct lag_templates *templates)
{
    lag_for_each (template, &templates->list)
        free(template->holes.items);
    free(templates->list.items);
    free(templates->of_shape);
    lag_arena_deinit(&templates->arena);
    *templates = (struct lag_templates){0};
}
