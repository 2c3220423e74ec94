#include "infer/bytecode/hierarchy.h"

enum {
    MOST_ANCESTORS = 64,
    MOST_DESCENDANTS = 200,
    MOST_TARGETS = 48,
};

uint32_t lag_look_up_member(const struct lag_classes *classes, uint32_t type, uint32_t name,
                            uint32_t signature)
{
    uint32_t pending[MOST_ANCESTORS] = {type};
    size_t count = 1;

    /* Depth first, so that superclasses go before interfaces. */
    for (unsigned steps = 0; count && steps < MOST_ANCESTORS; steps++) {
        uint32_t owner = pending[--count];
        uint32_t class = lag_map_get(&classes->class_of, owner);

        if (class == LAG_NONE)
            continue;

        uint32_t member = lag_map_get(&classes->member_of, lag_hash_triple(owner, name, signature));
        uint32_t declared = member == LAG_NONE ? LAG_NONE : classes->members.items[member].declared;
        if (declared != LAG_NONE && (!classes->signatures.items[signature].is_of_method ||
                                     classes->methods.items[declared].instruction_count))
            return declared;

        const struct lag_class *known = &classes->list.items[class];
        for (uint32_t i = known->parent_count; i-- > 0 && count < MOST_ANCESTORS;)
            pending[count++] = classes->lists.items[known->first_parent + i];
    }
    return LAG_NONE;
}

uint32_t lag_declared_field(const struct lag_classes *classes, uint32_t member)
{
    const struct lag_member *field = &classes->members.items[member];
    uint32_t declared = field->declared;

    if (declared == LAG_NONE)
        declared = lag_look_up_member(classes, field->owner, field->name, field->signature);
    return declared == LAG_NONE ? member : declared;
}

bool lag_dispatch(const struct lag_hierarchy *hierarchy, uint32_t type, uint32_t name,
                  uint32_t signature, lag_indexes *into)
{
    uint32_t types[MOST_DESCENDANTS];
    size_t count = 1;

    types[0] = type;
    for (size_t i = 0; i < count; i++) {
        struct lag_slice children = lag_group_of(&hierarchy->children, types[i]);

        if (count + children.count > MOST_DESCENDANTS)
            return false;
        lag_for_each (child, &children)
            types[count++] = *child;
    }
    for (size_t i = 0; i < count && into->count <= MOST_TARGETS; i++) {
        uint32_t method = lag_look_up_member(hierarchy->classes, types[i], name, signature);

        if (method != LAG_NONE)
            lag_add_once(into, method);
    }
    return into->count <= MOST_TARGETS;
}

static struct lag_groups find_children(const struct lag_classes *classes)
{
    lag_keyed_list list = {0};

    lag_for_each (class, &classes->list) {
        for (uint32_t i = 0; i < class->parent_count; i++)
            lag_push(&list, (struct lag_keyed){classes->lists.items[class->first_parent + i],
                                               class->name});
    }
    return lag_group(&list, lag_strings_count(&classes->strings));
}

static struct lag_groups find_users(const struct lag_classes *classes, bool *is_virtual)
{
    LAG_AUTO_FREE uint32_t *last_user = lag_new_indexes(classes->members.count);
    lag_keyed_list list = {0};

    for (uint32_t method = 0; method < classes->methods.count; method++) {
        const struct lag_instruction *code = lag_code_of(classes, method);

        for (uint32_t i = 0; i < classes->methods.items[method].instruction_count; i++) {
            uint32_t member = code[i].operand;

            if (code[i].op == LAG_OP_PUT)
                member = lag_declared_field(classes, member);
            else if (!lag_is_call(code[i]) && !lag_makes_lambda(code[i]))
                continue;
            is_virtual[member] |= code[i].op == LAG_OP_CALL_VIRTUAL;
            if (last_user[member] != method)
                lag_push(&list, (struct lag_keyed){member, method});
            last_user[member] = method;
        }
    }
    return lag_group(&list, classes->members.count);
}

/* What the platform's interfaces reach, such as Runnable, is everything and says nothing. */
static void resolve(const struct lag_hierarchy *hierarchy, const struct lag_member *member,
                    bool is_virtual, lag_indexes *ret)
{
    const struct lag_classes *classes = hierarchy->classes;

    ret->count = 0;
    lag_push(ret, lag_look_up_member(classes, member->owner, member->name, member->signature));
    if (is_virtual && lag_group_of(&hierarchy->children, member->owner).count &&
        !lag_text_starts_with(lag_class_text(classes, member->owner), "java/") &&
        !lag_dispatch(hierarchy, member->owner, member->name, member->signature, ret))
        ret->count = 1;
}

void lag_hierarchy_init(struct lag_hierarchy *hierarchy, const struct lag_classes *classes)
{
    LAG_AUTO_FREE bool *is_virtual = lag_new_array(bool, classes->members.count);
    LAG_AUTO_VECTOR lag_indexes found = {0};
    lag_keyed_list targets = {0};
    lag_keyed_list dispatchers = {0};

    *hierarchy = (struct lag_hierarchy){classes, find_children(classes),
                                        .users = find_users(classes, is_virtual)};
    for (uint32_t member = 0; member < classes->members.count; member++) {
        if (!lag_group_of(&hierarchy->users, member).count ||
            !lag_signature_of(classes, member)->is_of_method)
            continue;

        resolve(hierarchy, &classes->members.items[member], is_virtual[member], &found);
        lag_for_each (method, &found) {
            lag_push(&targets, (struct lag_keyed){member, *method});
            if (*method != LAG_NONE)
                lag_push(&dispatchers, (struct lag_keyed){*method, member});
        }
    }
    hierarchy->targets = lag_group(&targets, classes->members.count);
    hierarchy->dispatchers = lag_group(&dispatchers, classes->methods.count);
}

void lag_hierarchy_deinit(struct lag_hierarchy *hierarchy)
{
    lag_groups_deinit(&hierarchy->children);
    lag_groups_deinit(&hierarchy->targets);
    lag_groups_deinit(&hierarchy->dispatchers);
    lag_groups_deinit(&hierarchy->users);
}

struct lag_slice lag_targets_of(const struct lag_hierarchy *hierarchy,
                                struct lag_instruction instruction)
{
    if (!lag_is_call(instruction) && !lag_makes_lambda(instruction))
        return (struct lag_slice){0};

    struct lag_slice targets = lag_group_of(&hierarchy->targets, instruction.operand);
    if (instruction.op != LAG_OP_CALL_VIRTUAL)
        targets.count = LAG_MIN(targets.count, 1U);
    if (targets.count && targets.items[0] == LAG_NONE)
        return (struct lag_slice){targets.items + 1, targets.count - 1};
    return targets;
}

static bool reaches(const struct lag_hierarchy *hierarchy, struct lag_instruction call,
                    uint32_t method)
{
    lag_for_each_index (target, lag_targets_of(hierarchy, call)) {
        if (target == method)
            return true;
    }
    return false;
}

bool lag_find_calls(const struct lag_hierarchy *hierarchy, uint32_t method, size_t most,
                    lag_uses *into)
{
    const struct lag_classes *classes = hierarchy->classes;

    lag_for_each_index (member, lag_group_of(&hierarchy->dispatchers, method)) {
        lag_for_each_index (user, lag_group_of(&hierarchy->users, member)) {
            const struct lag_instruction *code = lag_code_of(classes, user);

            for (uint32_t i = 0; i < classes->methods.items[user].instruction_count; i++) {
                if (code[i].operand == member && reaches(hierarchy, code[i], method))
                    lag_push(into, (struct lag_use){user, i});
            }
            if (into->count > most)
                return false;
        }
    }
    return true;
}

bool lag_find_writes(const struct lag_hierarchy *hierarchy, uint32_t field, size_t most,
                     lag_uses *into)
{
    const struct lag_classes *classes = hierarchy->classes;

    lag_for_each_index (user, lag_group_of(&hierarchy->users, field)) {
        const struct lag_instruction *code = lag_code_of(classes, user);

        for (uint32_t i = 0; i < classes->methods.items[user].instruction_count; i++) {
            if (code[i].op == LAG_OP_PUT && lag_declared_field(classes, code[i].operand) == field)
                lag_push(into, (struct lag_use){user, i});
        }
        if (into->count > most)
            return false;
    }
    return true;
}
