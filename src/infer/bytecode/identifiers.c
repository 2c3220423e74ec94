/*
 * Request identifiers and top-level methods, after lprof. A logged variable is carried up to each
 * caller that only passes it on. Where a caller makes or changes most of what a method logs, each
 * call of that method is another request, and what it logs identifies that.
 */
#include "infer/bytecode/terms.h"

enum {
    MOST_CANDIDATES = 16,
    LONGEST_SETTER = 12,
};

struct candidate {
    uint32_t variable;
    uint32_t root; /* the parameter that it is of; LAG_NONE if the routine itself obtains it */
    uint32_t count;
};

typedef LAG_VECTOR(struct candidate) candidates;

struct carrier {
    struct lag_code_study *study;
    struct lag_term_reader reader;
    candidates *of_routine;
    struct lag_groups calls;              /* points, by the routine that they call */
    LAG_VECTOR(struct lag_keyed) pending; /* routines, and their candidates that are yet to go up */
};

static bool writes_itself(const struct lag_code_study *study, uint32_t method, uint32_t field)
{
    lag_for_each_index (writer, lag_group_of(&study->hierarchy.users, field)) {
        if (writer == method)
            return lag_member_of_method(study->classes, method)->name != LAG_NAME_CONSTRUCTOR;
    }
    return false;
}

/* Itself or through a setter. */
static bool changes(const struct lag_code_study *study, uint32_t method, uint32_t variable)
{
    const struct lag_classes *classes = study->classes;
    uint32_t field = study->fields.items[variable];

    if (field == LAG_NONE ||
        study->program->variables.items[variable].steadiness == LAG_STEADINESS_FIXED)
        return false;
    for (uint32_t i = 0; i < classes->methods.items[method].instruction_count; i++) {
        struct lag_slice targets =
            lag_targets_of(&study->hierarchy, lag_code_of(classes, method)[i]);

        if (targets.count == 1 &&
            classes->methods.items[targets.items[0]].instruction_count <= LONGEST_SETTER &&
            writes_itself(study, targets.items[0], field))
            return true;
    }
    return writes_itself(study, method, field);
}

static void add_candidate(struct carrier *carrier, uint32_t routine, struct candidate candidate)
{
    candidates *known = &carrier->of_routine[routine];

    lag_for_each (other, known) {
        if (other->variable == candidate.variable && other->root == candidate.root) {
            other->count++;
            return;
        }
    }
    if (known->count == MOST_CANDIDATES ||
        changes(carrier->study, carrier->study->methods.items[routine], candidate.variable))
        return;
    lag_push(&carrier->pending, (struct lag_keyed){routine, (uint32_t)known->count});
    lag_push(known, candidate);
}

static void add_logged(struct carrier *carrier, uint32_t site)
{
    const struct lag_code_study *study = carrier->study;
    const struct lag_program *program = study->program;
    struct lag_site_use use = study->site_uses.items[site];

    for (uint32_t at = program->sites.items[site].first_element; at < use.end; at++) {
        struct lag_element element = program->elements.items[at];

        if (element.kind == LAG_ELEMENT_OTHERWISE)
            at = element.operand;
        if (element.kind != LAG_ELEMENT_HOLE)
            continue;

        const struct lag_variable *variable = &program->variables.items[element.operand];
        if (variable->steadiness && variable->form <= LAG_FORM_HEX &&
            lag_program_text(program, variable->name).size)
            add_candidate(carrier, study->routine_of[use.use.method],
                          (struct candidate){element.operand, study->roots.items[at], 1});
    }
}

/* The caller's parameter that the argument is of; else LAG_NONE. */
static uint32_t root_at(struct carrier *carrier, uint32_t point, uint32_t root)
{
    struct lag_symbols *symbols = &carrier->study->symbols;

    if (root == LAG_NONE)
        return LAG_NONE;

    uint32_t call = lag_symbol_at(symbols, carrier->study->point_uses.items[point]);
    carrier->reader.frame_count = 0;
    return lag_root_of(&carrier->reader, (struct lag_term){lag_operand(symbols, call, root)});
}

static void carry_up(struct carrier *carrier, uint32_t routine, struct candidate candidate)
{
    lag_for_each_index (point, lag_group_of(&carrier->calls, routine)) {
        uint32_t root = root_at(carrier, point, candidate.root);

        if (root != LAG_NONE)
            add_candidate(carrier, carrier->study->program->points.items[point].routine,
                          (struct candidate){candidate.variable, root, 1});
    }
}

static uint32_t total_of(const candidates *list)
{
    uint32_t total = 0;

    lag_for_each (candidate, list)
        total += candidate->root == LAG_NONE ? 0 : candidate->count;
    return total;
}

static bool is_top_level(struct carrier *carrier, uint32_t routine)
{
    const struct lag_program *program = carrier->study->program;
    const candidates *own = &carrier->of_routine[routine];
    struct lag_slice calls = lag_group_of(&carrier->calls, routine);

    if (!own->count || !calls.count || program->routines.items[routine].starts_thread)
        return own->count;

    lag_for_each_index (point, calls) {
        uint32_t lost = 0;

        lag_for_each (candidate, own) {
            if (candidate->root != LAG_NONE && root_at(carrier, point, candidate->root) == LAG_NONE)
                lost += candidate->count;
        }

        uint32_t caller = program->points.items[point].routine;
        if (lost * 2 <= total_of(own) || total_of(&carrier->of_routine[caller]) >= total_of(own))
            return false;
    }
    return true;
}

static int compare_candidates(const void *a, const void *b, void *context)
{
    const struct candidate *left = a;
    const struct candidate *right = b;

    return LAG_COMPARE(right->count, left->count) ?: LAG_COMPARE(left->variable, right->variable);
}

static void keep_identifiers(struct lag_program *program, struct lag_routine *routine,
                             candidates *own)
{
    LAG_AUTO_VECTOR lag_indexes variables = {0};

    lag_sort(own, compare_candidates, NULL);
    routine->first_identifier = (uint32_t)program->lists.count;
    lag_for_each (candidate, own) {
        if (lag_add_once(&variables, candidate->variable))
            lag_push(&program->lists, candidate->variable);
    }
    routine->identifier_count = (uint32_t)variables.count;
}

void lag_find_top_levels(struct lag_code_study *study)
{
    struct lag_program *program = study->program;
    LAG_AUTO_FREE struct carrier *carrier = lag_new(struct carrier);

    carrier->study = study;
    carrier->reader.study = study;
    carrier->of_routine = lag_new_array(candidates, program->routines.count);
    carrier->calls = lag_find_callers(program);
    for (uint32_t site = 0; site < program->sites.count; site++)
        add_logged(carrier, site);
    for (size_t i = 0; i < carrier->pending.count; i++) {
        struct lag_keyed next = carrier->pending.items[i];

        carry_up(carrier, next.key, carrier->of_routine[next.key].items[next.value]);
    }

    for (uint32_t i = 0; i < program->routines.count; i++)
        program->routines.items[i].is_top_level = is_top_level(carrier, i);
    for (uint32_t i = 0; i < program->routines.count; i++) {
        if (program->routines.items[i].is_top_level)
            keep_identifiers(program, &program->routines.items[i], &carrier->of_routine[i]);
        free(carrier->of_routine[i].items);
    }
    free(carrier->of_routine);
    free(carrier->pending.items);
    lag_groups_deinit(&carrier->calls);
}
