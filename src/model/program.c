#include "model/program.h"

void lag_program_deinit(struct lag_program *program)
{
    lag_strings_deinit(&program->strings);
#define FREE(type, name) free(program->name.items);
    LAG_PROGRAM_TABLES(FREE)
#undef FREE
    *program = (struct lag_program){0};
}

uint32_t lag_close_of(const struct lag_program *program, uint32_t element)
{
    while (lag_leads_alternative(program->elements.items[element]))
        element = program->elements.items[element].operand;
    return element;
}

struct lag_groups lag_find_sites_of_points(const struct lag_program *program)
{
    lag_keyed_list sites = {0};

    for (uint32_t i = 0; i < program->sites.count; i++) {
        if (program->sites.items[i].point != LAG_NONE)
            lag_push(&sites, (struct lag_keyed){program->sites.items[i].point, i});
    }
    return lag_group(&sites, program->points.count);
}

struct lag_groups lag_find_callers(const struct lag_program *program)
{
    lag_keyed_list calls = {0};

    for (uint32_t i = 0; i < program->points.count; i++) {
        const struct lag_point *point = &program->points.items[i];

        lag_for_each_index (callee,
                            lag_program_list(program, point->first_callee, point->callee_count))
            lag_push(&calls, (struct lag_keyed){callee, i});
    }
    return lag_group(&calls, program->routines.count);
}

void lag_append_pattern(lag_buffer *into, const struct lag_program *program, uint32_t site)
{
    const struct lag_element *elements = program->elements.items;
    uint64_t bracketed = 0; /* a bit for each open choice, the innermost lowest */

    for (uint32_t at = program->sites.items[site].first_element; elements[at].kind; at++) {
        uint32_t operand = elements[at].operand;

        switch (elements[at].kind) {
        case LAG_ELEMENT_TEXT:
            lag_append(into, lag_program_text(program, operand));
            break;
        case LAG_ELEMENT_HOLE:
            lag_append_format(
                into, "{%s}",
                lag_string(&program->strings, program->variables.items[operand].name));
            break;
        case LAG_ELEMENT_EITHER:
            bracketed = bracketed << 1 | (elements[operand].kind == LAG_ELEMENT_OR);
            lag_append_string(into, bracketed & 1 ? "(" : "");
            break;
        case LAG_ELEMENT_OR:
            lag_append_char(into, '|');
            break;
        case LAG_ELEMENT_OTHERWISE:
            at = operand - 1;
            break;
        default:
            lag_append_string(into, bracketed & 1 ? ")" : "");
            bracketed >>= 1;
        }
    }
}

char *lag_site_label(const struct lag_program *program, uint32_t site)
{
    const struct lag_site *call = &program->sites.items[site];

    return lag_format("%s:%u", lag_short_class(program, lag_speaker_of(call)).data,
                      call->caller_class == LAG_NONE ? call->line : call->caller_line);
}

char *lag_routine_label(const struct lag_program *program, uint32_t routine)
{
    const struct lag_routine *method = &program->routines.items[routine];

    return lag_format("%s.%s", lag_short_class(program, method->class).data,
                      lag_string(&program->strings, method->name));
}

char *lag_variable_label(const struct lag_program *program, uint32_t variable)
{
    const struct lag_variable *named = &program->variables.items[variable];

    return lag_format("%s%s%s", lag_short_class(program, named->owner).data,
                      named->owner == LAG_NONE ? "" : ".",
                      lag_string(&program->strings, named->name));
}

const char *lag_channel_kind_name(enum lag_channel_kind kind)
{
    static const char *const names[] = {"thread", "executor", "queue", "serialized"};

    return names[kind];
}
