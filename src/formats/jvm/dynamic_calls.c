/* What invokedynamic is used for: joining strings, making lambdas, and a record's toString(). */
#include "base/buffer.h"
#include "formats/jvm/class_file.h"

enum {
    JOINED_OPERAND = 1,
    JOINED_CONSTANT = 2,
    HANDLE_OF_STATIC_CALL = 6,
    MOST_COMPONENTS = 64,
};

struct site {
    uint32_t name;
    uint32_t descriptor;
    struct lag_signature signature;
    struct lag_cursor arguments; /* of the bootstrap method */
};

static struct lag_text take_text(struct lag_class_file *file, struct site *site)
{
    uint32_t index = lag_u2(&site->arguments);
    uint8_t tag = site->arguments.failed ? 0 : lag_constant_at(file, index)->tag;

    return lag_class_text(file->classes, tag == LAG_CONSTANT_STRING || tag == LAG_CONSTANT_CLASS
                                             ? lag_constant_string(file, index)
                                             : LAG_NONE);
}

static void emit_join(struct lag_class_file *file, const lag_buffer *recipe, uint32_t descriptor)
{
    uint32_t name = lag_intern(&file->classes->strings, lag_buffer_text(recipe));
    uint32_t member = lag_add_member(file, LAG_NAME_STRING, name, descriptor);

    lag_emit(file, LAG_OP_JOIN, lag_signature_of(file->classes, member)->slots, 1, member);
}

static void emit_concatenation(struct lag_class_file *file, struct site *site)
{
    bool has_recipe = lag_cursor_left(&site->arguments);
    struct lag_text given = take_text(file, site);
    LAG_AUTO_VECTOR lag_buffer recipe = {0};

    for (size_t i = 0; i < given.size; i++) {
        if (given.data[i] == JOINED_CONSTANT)
            lag_append(&recipe, take_text(file, site));
        else if (given.data[i] == JOINED_OPERAND)
            lag_append_char(&recipe, LAG_JOINED_VALUE);
        else
            lag_append_char(&recipe, given.data[i]);
    }
    for (size_t i = 0; !has_recipe && i < site->signature.parameter_count; i++)
        lag_append_char(&recipe, LAG_JOINED_VALUE);
    emit_join(file, &recipe, site->descriptor);
}

static void emit_lambda(struct lag_class_file *file, struct site *site)
{
    lag_u2(&site->arguments);

    const struct lag_constant *handle = lag_constant_at(file, lag_u2(&site->arguments));
    uint32_t member = lag_constant_member(file, handle->second);

    file->is_bad |= !lag_signature_of(file->classes, member)->is_of_method;
    lag_emit(file,
             handle->first == HANDLE_OF_STATIC_CALL ? LAG_OP_STATIC_LAMBDA : LAG_OP_BOUND_LAMBDA,
             site->signature.slots, 1, member);
}

/* Loads the component, and adds its type to the descriptor. */
static void emit_component(struct lag_class_file *file, struct site *site, lag_buffer *descriptor)
{
    uint32_t index = lag_constant_at(file, lag_u2(&site->arguments))->second;
    uint32_t field = lag_constant_member(file, index);
    const struct lag_constant *naming = lag_constant_at(file, lag_constant_at(file, index)->second);
    const struct lag_signature *signature = lag_signature_of(file->classes, field);

    file->is_bad |= signature->is_of_method;
    lag_emit(file, LAG_OP_LOAD, 0, 1, 0);
    lag_emit(file, LAG_OP_GET, 1, lag_slots_of(signature->result), field);
    lag_append(descriptor, lag_constant_at(file, naming->second)->text);
}

/* As "Point[x=1, y=2]". */
static void emit_record_text(struct lag_class_file *file, struct site *site)
{
    struct lag_text class = lag_text_after_last(take_text(file, site), '/');
    struct lag_text names = take_text(file, site);
    LAG_AUTO_VECTOR lag_buffer recipe = {0};
    LAG_AUTO_VECTOR lag_buffer descriptor = {0};

    lag_emit(file, LAG_OP_COMPUTE, site->signature.slots, 0, 0);
    lag_append_format(&recipe, "%.*s[", LAG_TEXT_ARGS(lag_text_after_last(class, '$')));
    lag_append_char(&descriptor, '(');
    while (names.size && !file->is_bad) {
        struct lag_text name = lag_text_split(&names, ';');

        emit_component(file, site, &descriptor);
        lag_append_format(&recipe, "%.*s=%c%s", LAG_TEXT_ARGS(name), LAG_JOINED_VALUE,
                          names.size ? ", " : "");
    }
    lag_append_char(&recipe, ']');
    lag_append_string(&descriptor, ")V");
    emit_join(file, &recipe, lag_intern(&file->classes->strings, lag_buffer_text(&descriptor)));
}

/* Returns the class of its bootstrap method. */
static struct lag_text read_site(struct lag_class_file *file, uint32_t index, struct site *ret)
{
    struct lag_classes *classes = file->classes;
    const struct lag_constant *constant = lag_constant_at(file, index);
    const struct lag_constant *naming = lag_constant_at(file, constant->second);

    file->is_bad |=
        constant->tag != LAG_CONSTANT_CALL_SITE || constant->first >= file->bootstraps.count;
    if (file->is_bad)
        return lag_text_of("");

    ret->name = lag_constant_string(file, naming->first);
    ret->descriptor = lag_constant_string(file, naming->second);
    ret->signature = *lag_signature_of(
        classes, lag_add_member(file, LAG_NAME_VOID, LAG_NAME_VOID, ret->descriptor));
    ret->arguments = (struct lag_cursor){file->bootstraps.items[constant->first]};

    uint32_t bootstrap =
        lag_constant_member(file, lag_constant_at(file, lag_u2(&ret->arguments))->second);
    lag_u2(&ret->arguments);
    return lag_simple_name(classes, classes->members.items[bootstrap].owner);
}

void lag_emit_dynamic_call(struct lag_class_file *file, uint32_t index)
{
    struct site site = {0};
    struct lag_text factory = read_site(file, index, &site);

    if (lag_text_is(factory, "StringConcatFactory"))
        emit_concatenation(file, &site);
    else if (lag_text_is(factory, "LambdaMetafactory"))
        emit_lambda(file, &site);
    else if (lag_text_is(factory, "ObjectMethods") && site.name == LAG_NAME_TO_STRING &&
             lag_cursor_left(&site.arguments) <= MOST_COMPONENTS * sizeof(uint16_t))
        emit_record_text(file, &site);
    else
        lag_emit(file, LAG_OP_COMPUTE, site.signature.slots, lag_slots_of(site.signature.result),
                 0);
}
