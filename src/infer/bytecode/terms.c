#include "infer/bytecode/terms.h"

enum {
    DEEPEST_FRAME = 6,
    MOST_STEPS = 48,
};

struct lag_convention lag_convention_of(const struct lag_term_reader *reader, struct lag_term term)
{
    struct lag_symbol symbol = lag_symbol_of(reader, term);

    return symbol.kind == LAG_SYMBOL_CALL
               ? reader->study->classes->members.items[symbol.head].convention
               : (struct lag_convention){0};
}

const struct lag_call_frame *lag_push_frame(struct lag_term_reader *reader,
                                            struct lag_call_frame frame)
{
    frame.depth = frame.call.frame ? frame.call.frame->depth + 1 : 1;
    if (frame.depth > DEEPEST_FRAME || reader->frame_count == LAG_MOST_CALL_FRAMES)
        return NULL;
    reader->frames[reader->frame_count] = frame;
    return &reader->frames[reader->frame_count++];
}

struct lag_term lag_enter(struct lag_term_reader *reader, struct lag_call_frame frame)
{
    for (const struct lag_call_frame *open = frame.call.frame; open; open = open->call.frame) {
        if (open->method == frame.method)
            return (struct lag_term){0};
    }

    const struct lag_call_frame *entered =
        frame.method == LAG_NONE ? NULL : lag_push_frame(reader, frame);
    return (struct lag_term){entered ? lag_result_of(&reader->study->symbols, frame.method) : 0,
                             entered};
}

uint32_t lag_only_target(const struct lag_term_reader *reader, struct lag_term call)
{
    struct lag_symbol symbol = lag_symbol_of(reader, call);
    struct lag_slice targets = lag_targets_of(
        &reader->study->hierarchy, (struct lag_instruction){symbol.op, .operand = symbol.head});

    return targets.count == 1 ? targets.items[0] : LAG_NONE;
}

static struct lag_term argument_for(const struct lag_term_reader *reader, struct lag_term parameter)
{
    unsigned position = lag_symbol_of(reader, parameter).position;

    if (!parameter.frame || (parameter.frame->is_receiver && position))
        return (struct lag_term){0};
    return parameter.frame->is_receiver ? parameter.frame->call
                                        : lag_term_operand(reader, parameter.frame->call, position);
}

static uint32_t name_of_parameter(const struct lag_classes *classes, struct lag_symbol parameter)
{
    uint32_t first = classes->methods.items[parameter.head].first_name;

    return first == LAG_NONE || !parameter.position
               ? LAG_NONE
               : classes->lists.items[first + parameter.position - 1];
}

static bool is_getter(struct lag_term_reader *reader, uint32_t method)
{
    const uint32_t longest = 4;
    struct lag_symbols *symbols = &reader->study->symbols;

    return method != LAG_NONE &&
           reader->study->classes->methods.items[method].instruction_count <= longest &&
           lag_symbol(symbols, lag_result_of(symbols, method)).kind == LAG_SYMBOL_FIELD;
}

/* A supplier's get(), or the apply() of a parameter by name. */
static bool forces_parameter(const struct lag_term_reader *reader, struct lag_term call)
{
    const struct lag_classes *classes = reader->study->classes;
    uint32_t member = lag_symbol_of(reader, call).head;

    return !lag_signature_of(classes, member)->parameter_count &&
           lag_text_listed(lag_simple_name(classes, classes->members.items[member].owner),
                           "supplier function0");
}

/* The toString() of a superclass is not the object's own. */
static bool is_transparent(const struct lag_term_reader *reader, struct lag_term call)
{
    struct lag_symbol symbol = lag_symbol_of(reader, call);
    const struct lag_member *member = &reader->study->classes->members.items[symbol.head];

    if (symbol.op == LAG_OP_CALL_EXACT && member->name == LAG_NAME_TO_STRING)
        return false;

    /* An expansion that turns out wrong has its hole to fall back on. */
    if (member->convention.purpose == LAG_PURPOSE_ALTER)
        return call.frame && call.frame->is_receiver;
    return member->convention.purpose == LAG_PURPOSE_SAME ||
           member->convention.purpose == LAG_PURPOSE_HEX || forces_parameter(reader, call);
}

/* A key is a static field, or in Scala the one instance of its own class. */
static uint32_t name_of_key(struct lag_term_reader *reader, struct lag_term key)
{
    const struct lag_classes *classes = reader->study->classes;
    struct lag_symbol symbol = lag_symbol_of(reader, lag_see_through(reader, key, LAG_NONE).term);

    if (symbol.kind != LAG_SYMBOL_FIELD)
        return LAG_NONE;

    const struct lag_member *field = &classes->members.items[symbol.head];
    return lag_text_is(lag_class_text(classes, field->name), "MODULE$") ? field->owner
                                                                        : field->name;
}

static struct lag_term pass_call(struct lag_term_reader *reader, struct lag_sight *sight)
{
    struct lag_convention convention = lag_convention_of(reader, sight->term);
    uint32_t member = lag_symbol_of(reader, sight->term).head;

    if (convention.purpose == LAG_PURPOSE_NAME) {
        sight->name =
            name_of_key(reader, lag_term_operand(reader, sight->term, convention.subject));
        sight->type = LAG_NONE;
        return lag_term_operand(reader, sight->term, convention.subject + 1U);
    }
    if (is_transparent(reader, sight->term)) {
        sight->is_hex |= convention.purpose == LAG_PURPOSE_HEX;
        sight->type = lag_argument_type(reader->study->classes, member, convention.subject);
        return lag_term_operand(reader, sight->term, convention.subject);
    }

    uint32_t target = lag_only_target(reader, sight->term);
    return !convention.purpose && is_getter(reader, target)
               ? lag_enter(reader, (struct lag_call_frame){target, sight->term})
               : (struct lag_term){0};
}

struct lag_sight lag_see_through(struct lag_term_reader *reader, struct lag_term term,
                                 uint32_t type)
{
    struct lag_sight sight = {term, LAG_NONE, type};

    for (unsigned steps = 0; term.symbol && steps < MOST_STEPS; steps++) {
        struct lag_symbol symbol = lag_symbol_of(reader, term);

        sight.term = term;
        if (symbol.kind != LAG_SYMBOL_JOINED && symbol.type != LAG_NONE &&
            symbol.type != LAG_NAME_OBJECT && (sight.type > LAG_NAME_INT))
            sight.type = symbol.type;

        if (symbol.kind == LAG_SYMBOL_NAMED && sight.name == LAG_NONE)
            sight.name = symbol.head;
        if (symbol.kind == LAG_SYMBOL_NAMED || symbol.kind == LAG_SYMBOL_CAST)
            term.symbol = symbol.tail;
        else if (symbol.kind == LAG_SYMBOL_PARAMETER)
            term = argument_for(reader, term);
        else if (symbol.kind == LAG_SYMBOL_CALL)
            term = pass_call(reader, &sight);
        else if (symbol.kind == LAG_SYMBOL_LAMBDA)
            term = lag_enter(reader, (struct lag_call_frame){lag_only_target(reader, term), term});
        else
            break;
    }
    return sight;
}

struct lag_term lag_element_of(struct lag_term_reader *reader, struct lag_term array,
                               unsigned position)
{
    array = lag_see_through(reader, array, LAG_NONE).term;
    if (lag_symbol_of(reader, array).kind != LAG_SYMBOL_ARRAY)
        return (struct lag_term){LAG_SYMBOL_UNKNOWN};

    struct lag_symbol state = lag_symbol_of(reader, array);
    while (state.head && state.position != position)
        state = lag_symbol(&reader->study->symbols, state.head);
    return (struct lag_term){state.head ? state.tail ?: LAG_SYMBOL_UNKNOWN : 0, array.frame};
}

/* "foo" for getFoo() and isFoo(); empty for a method that is not named as a getter. */
static struct lag_text property_of(struct lag_text name)
{
    size_t size = lag_text_starts_with(name, "get") ? strlen("get") : strlen("is");
    bool is_led = lag_text_starts_with(name, "get") || lag_text_starts_with(name, "is");

    return is_led && name.size > size && lag_is_upper(name.data[size]) ? lag_text_skip(name, size)
                                                                       : lag_text_of("");
}

/* The object that a field or getter is read from, or the one value that a function converts. */
static struct lag_term source_of(const struct lag_term_reader *reader, struct lag_term term)
{
    const struct lag_classes *classes = reader->study->classes;
    struct lag_symbol symbol = lag_symbol_of(reader, term);

    if (symbol.kind == LAG_SYMBOL_FIELD)
        return (struct lag_term){symbol.tail, term.frame};
    if (symbol.kind != LAG_SYMBOL_CALL)
        return (struct lag_term){0};

    unsigned count = lag_signature_of(classes, symbol.head)->parameter_count;
    struct lag_text name = lag_class_text(classes, classes->members.items[symbol.head].name);
    if (symbol.op == LAG_OP_CALL_STATIC)
        return count == 1 && symbol.type == LAG_NAME_STRING ? lag_term_operand(reader, term, 1)
                                                            : (struct lag_term){0};
    return !count && property_of(name).size ? lag_term_operand(reader, term, 0)
                                            : (struct lag_term){0};
}

uint32_t lag_root_of(struct lag_term_reader *reader, struct lag_term term)
{
    for (unsigned steps = 0; term.symbol && steps < MOST_STEPS; steps++) {
        term = lag_see_through(reader, term, LAG_NONE).term;

        struct lag_symbol symbol = lag_symbol_of(reader, term);
        if (symbol.kind == LAG_SYMBOL_PARAMETER)
            return term.frame ? LAG_NONE : symbol.position;
        term = source_of(reader, term);
    }
    return LAG_NONE;
}

static bool is_fixed(const struct lag_code_study *study, uint32_t field)
{
    lag_for_each_index (writer, lag_group_of(&study->hierarchy.users, field)) {
        if (lag_member_of_method(study->classes, writer)->name != LAG_NAME_CONSTRUCTOR)
            return false;
    }
    return true;
}

static enum lag_variable_form form_of(const struct lag_classes *classes, struct lag_sight sight)
{
    struct lag_text type = lag_simple_name(classes, sight.type);

    if (sight.is_hex)
        return LAG_FORM_HEX;
    if (sight.type == LAG_NAME_INT || sight.type == LAG_NAME_LONG)
        return LAG_FORM_INTEGER;
    if (sight.type == LAG_NAME_BOOLEAN)
        return LAG_FORM_BOOLEAN;
    return lag_text_listed(type, "float double") ? LAG_FORM_FRACTION : LAG_FORM_ANY;
}

/* Of a choice between values, the one that is no constant says what it is. */
static struct lag_sight find_namesake(struct lag_term_reader *reader, struct lag_sight sight)
{
    for (unsigned steps = 0; steps < MOST_STEPS; steps++) {
        struct lag_symbol symbol = lag_symbol_of(reader, sight.term);
        struct lag_term next = sight.term;

        if (symbol.kind == LAG_SYMBOL_CHOICE) {
            struct lag_symbols *symbols = &reader->study->symbols;
            bool is_constant =
                lag_symbol(symbols, lag_bare_symbol(symbols, symbol.head)).kind <= LAG_SYMBOL_TEXT;

            next.symbol = is_constant ? symbol.tail : symbol.head;
        } else if (symbol.kind == LAG_SYMBOL_CALL && symbol.op == LAG_OP_CALL_STATIC) {
            next = source_of(reader, sight.term);
        }
        if (!next.symbol || next.symbol == sight.term.symbol)
            break;

        struct lag_sight inner = lag_see_through(reader, next, LAG_NONE);
        sight.term = inner.term;
        sight.name = sight.name == LAG_NONE ? inner.name : sight.name;
    }
    return sight;
}

static uint32_t keep_variable_name(struct lag_code_study *study, uint32_t string, bool is_of_method)
{
    struct lag_text name = lag_simple_name(study->classes, string);
    struct lag_text property = is_of_method ? property_of(name) : lag_text_of("");
    LAG_AUTO_VECTOR lag_buffer plain = {0};

    /* Compilers decorate names, as in "val$id", "id$1" and "LogKeys$ID$". */
    for (struct lag_text rest = property.size ? property : name; rest.size;) {
        struct lag_text part = lag_text_split(&rest, '$');

        if (part.size && !lag_is_digit(part.data[0])) {
            plain.count = 0;
            lag_append(&plain, part);
        }
    }
    if (property.size && plain.count && (plain.count == 1 || !lag_is_upper(plain.items[1])))
        plain.items[0] = lag_to_lower(plain.items[0]);
    return lag_intern(&study->program->strings, lag_buffer_text(&plain));
}

static uint32_t own_name(const struct lag_classes *classes, struct lag_symbol symbol)
{
    if (symbol.kind == LAG_SYMBOL_PARAMETER)
        return symbol.position ? name_of_parameter(classes, symbol) : LAG_NAME_THIS;
    if (symbol.kind != LAG_SYMBOL_FIELD && symbol.kind != LAG_SYMBOL_CALL)
        return LAG_NONE;

    const struct lag_member *member = &classes->members.items[symbol.head];
    return member->name == LAG_NAME_CONSTRUCTOR ? member->owner : member->name;
}

uint32_t lag_variable_for(struct lag_term_reader *reader, struct lag_sight sight)
{
    struct lag_code_study *study = reader->study;
    bool is_choice = lag_symbol_of(reader, sight.term).kind == LAG_SYMBOL_CHOICE;
    struct lag_variable variable = {.owner = LAG_NONE, .form = form_of(study->classes, sight)};

    sight = find_namesake(reader, sight);

    struct lag_symbol symbol = lag_symbol_of(reader, sight.term);
    bool is_field = symbol.kind == LAG_SYMBOL_FIELD;
    bool is_named = sight.name != LAG_NONE;

    variable.name = keep_variable_name(
        study, is_named ? sight.name : own_name(study->classes, symbol), !is_named);
    if (is_field)
        variable.owner =
            lag_keep_class_name(study, study->classes->members.items[symbol.head].owner);
    if (!is_choice && (symbol.kind == LAG_SYMBOL_PARAMETER ||
                       (is_field && symbol.tail && is_fixed(study, symbol.head))))
        variable.steadiness = LAG_STEADINESS_FIXED;
    else if (symbol.kind > LAG_SYMBOL_NUMBER || (is_named && symbol.kind != LAG_SYMBOL_COMPUTED))
        variable.steadiness = LAG_STEADINESS_KEPT;

    uint64_t key = lag_hash((struct lag_text){(const char *)&variable, sizeof(variable)});
    uint32_t index = *lag_map_at(&study->variable_of, key, (uint32_t)study->fields.count);
    if (index == study->fields.count) {
        lag_push(&study->program->variables, variable);
        lag_push(&study->fields, is_field ? symbol.head : LAG_NONE);
    }
    return index;
}
