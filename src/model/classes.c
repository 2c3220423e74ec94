#include "model/classes.h"

void lag_classes_init(struct lag_classes *classes)
{
    *classes = (struct lag_classes){0};
#define INTERN(constant, text) lag_intern(&classes->strings, lag_text_of(text));
    LAG_KNOWN_NAMES(INTERN)
#undef INTERN
    lag_reserve(&classes->instructions, 1);
    lag_reserve(&classes->lists, 1);
}

void lag_classes_deinit(struct lag_classes *classes)
{
    lag_strings_deinit(&classes->strings);
    free(classes->list.items);
    free(classes->methods.items);
    free(classes->members.items);
    free(classes->signatures.items);
    free(classes->instructions.items);
    free(classes->catchers.items);
    free(classes->locals.items);
    free(classes->bundled.items);
    free(classes->lists.items);
    lag_map_deinit(&classes->class_of);
    lag_map_deinit(&classes->member_of);
    lag_map_deinit(&classes->signature_of);
    lag_map_deinit(&classes->local_of);
    lag_map_deinit(&classes->bundled_of);
}

uint32_t lag_argument_type(const struct lag_classes *classes, uint32_t member, unsigned argument)
{
    const struct lag_signature *signature = lag_signature_of(classes, member);

    if (!argument)
        return classes->members.items[member].owner;
    return argument > signature->parameter_count
               ? LAG_NONE
               : classes->lists.items[signature->first_parameter + argument - 1];
}
