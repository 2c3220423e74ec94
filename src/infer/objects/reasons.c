/* The case for each type and each link between types, for a user who doubts the result. */
#include "infer/objects/inference.h"

static void add_reason(struct lag_run *run, struct lag_reason reason, char *text)
{
    reason.type = lag_run_keep(run, lag_text_of(reason.type));
    reason.text = lag_run_keep(run, lag_text_of(text));
    lag_push(&run->reasons, reason);
    free(text);
}

static struct lag_place example_of(const struct lag_inference *inference,
                                   const struct lag_object_type *type)
{
    if (!type->members.count || !inference->rows.count)
        return (struct lag_place){0};
    return lag_place_of(inference, lag_object_at(inference, type->members.items[0])->first_row);
}

void lag_give_reason(const struct lag_inference *inference, uint32_t index, bool rejects,
                     const char *format, ...)
{
    const struct lag_object_type *type = lag_type_at(inference, index);
    struct lag_reason reason = {.type = type->label, .rejects = rejects};
    va_list arguments;

    if (!inference->explained)
        return;
    if (rejects)
        reason.place = example_of(inference, type);

    va_start(arguments, format);
    add_reason(inference->explained, reason, lag_format_list(format, arguments));
    va_end(arguments);
}

static const char *form_of(const struct lag_object_type *type)
{
    static const char *const forms[] = {
        [LAG_ID_NUMBER] = "a number after its noun",
        [LAG_ID_DOTTED] = "a dotted number after its noun",
        [LAG_ID_INDEX] = "a number that never stands without another id",
        [LAG_ID_NAME] = "a name with digits",
        [LAG_ID_FIELDED] = "a word with fields",
        [LAG_ID_OPAQUE] = "a UUID or a long hexadecimal number",
        [LAG_ID_HOST] = "a host name or address",
    };

    if (type->declared)
        return "a match of --id";
    if (type->unnamed)
        return "a line that prints a duration and no id";
    return type->plain ? "a word that varies after its noun" : forms[type->form];
}

static const char *role_of(const struct lag_object_type *type)
{
    static const char *const roles[] = {
        [LAG_SPAN_RUN] = "It is the run: most files name this one value and no other.",
        [LAG_SPAN_GROUP] = "It is a group, because the work is inside it.",
        [LAG_SPAN_UNIT] =
            "It is a unit: each holds a few pieces of work, of which at most one succeeds.",
        [LAG_SPAN_WORK] =
            "It is the work: the innermost numerous type that accounts for much of the time.",
        [LAG_SPAN_RESOURCE] =
            "It is a resource: work is said to be on it, it has a log, or it is there throughout.",
        [LAG_SPAN_HOST] = "It is a resource: work is said to be on it, or it has a log.",
        [LAG_SPAN_OTHER] = "No detector compares it, because it is not the work, nor above it.",
    };

    return roles[type->kind];
}

static char *describe_type(const struct lag_object_type *type)
{
    lag_buffer text = {0};

    if (type->kind != LAG_SPAN_RUN)
        lag_append_format(&text, "%s, each %s. ",
                          lag_say_amount(type->members.count, "object").text, form_of(type));
    if (type->begun || type->ended)
        lag_append_format(&text, "Known starts: %s. Known ends: %s. ",
                          lag_say_count(type->measured).text, lag_say_count(type->ended).text);
    lag_append_string(&text, role_of(type));
    return lag_buffer_take(&text);
}

static uint32_t first_row_with_both(const struct lag_inference *inference, uint32_t one,
                                    uint32_t other)
{
    for (uint32_t row = 0; row < inference->rows.count; row++) {
        if (lag_mention_of_type(inference, row, one) != LAG_NONE &&
            lag_mention_of_type(inference, row, other) != LAG_NONE)
            return row;
    }
    return LAG_NONE;
}

static size_t count_linked(const struct lag_run *run, const struct lag_type_link *link,
                           uint32_t *example)
{
    const struct lag_spans *spans = &run->spans;
    size_t count = 0;

    for (uint32_t span = 0; span < spans->count && link->kind == LAG_LINK_CONTAINS; span++) {
        uint32_t parent = spans->parent[span];

        if (spans->type[span] == link->lower && parent != LAG_NONE &&
            spans->type[parent] == link->upper && !count++)
            *example = span;
    }
    lag_for_each (each, &run->links) {
        if (each->kind == link->kind && spans->type[each->from] == link->lower &&
            spans->type[each->to] == link->upper && !count++)
            *example = each->from;
    }
    return count;
}

static uint32_t type_behind(const struct lag_inference *inference, uint32_t in_run)
{
    for (uint32_t type = 0; type < inference->types.count; type++) {
        if (lag_type_at(inference, type)->shown && lag_type_at(inference, type)->in_run == in_run)
            return type;
    }
    return LAG_NONE;
}

static void explain_link(const struct lag_inference *inference, struct lag_run *run,
                         const struct lag_type_link *link)
{
    static const char *const grounds[] = {
        [LAG_BASIS_SHARED_RECORD] = "they are printed on one line",
        [LAG_BASIS_NESTED_ID] = "the id of the one starts with that of the other",
        [LAG_BASIS_PATH] = "they are told of in its log",
        [LAG_BASIS_ORDER] = "their lines lie between its start and its end in one log",
        [LAG_BASIS_SCOPE] = "they are in its files, and have no nearer parent",
    };
    struct lag_reason reason = {run->types.items[link->lower].name,
                                run->types.items[link->upper].name};
    uint32_t example = LAG_NONE;
    lag_buffer text = {0};

    lag_append_format(
        &text, "%s %s, for %s of %s: %s.", link->kind == LAG_LINK_CONTAINS ? "In" : "On",
        reason.parent, lag_say_count(count_linked(run, link, &example)).text,
        lag_say_count(run->types.items[link->lower].count).text, grounds[link->basis]);
    if (example != LAG_NONE)
        reason.place = run->spans.opening[example];

    if (link->basis == LAG_BASIS_SHARED_RECORD) {
        uint32_t lower = type_behind(inference, link->lower);
        uint32_t upper = type_behind(inference, link->upper);
        size_t strays = lag_relation_of(inference, lower, upper)->several;

        if (strays)
            lag_append_format(&text, " Printed with a second one too: %s.",
                              lag_say_count(strays).text);
        reason.place = lag_place_of(inference, first_row_with_both(inference, lower, upper));
    }
    add_reason(run, reason, lag_buffer_take(&text));
}

/* The steps knew each type by its label of the time. */
static void rename_reasons(struct lag_run *run, const struct lag_object_type *type,
                           const char *name)
{
    lag_for_each (reason, &run->reasons) {
        bool is_about_it = strcmp(reason->type, type->label) == 0;

        lag_for_each (label, &type->other_labels)
            is_about_it |= strcmp(reason->type, *label) == 0;
        if (is_about_it && !reason->rejects && !reason->place.line)
            reason->type = name;
    }
}

void lag_emit_reasons(const struct lag_inference *inference, struct lag_run *run)
{
    for (uint32_t index = 0; index < inference->types.count; index++) {
        const struct lag_object_type *type = lag_type_at(inference, index);

        if (type->shown) {
            const char *name = run->types.items[type->in_run].name;

            rename_reasons(run, type, name);
            add_reason(run, (struct lag_reason){.type = name, .place = example_of(inference, type)},
                       describe_type(type));
        } else if (index != LAG_RUN_TYPE) {
            lag_give_reason(inference, index, true,
                            "%s, but few are said to end, and nothing that does is in or on them.",
                            lag_say_amount(type->members.count, "id").text);
        }
    }
    lag_for_each (link, &run->type_links)
        explain_link(inference, run, link);
}
