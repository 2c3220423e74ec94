/* Which methods a call can reach, by the hierarchy of classes, and who uses each member. */
#pragma once

#include "base/groups.h"
#include "model/classes.h"

struct lag_hierarchy {
    const struct lag_classes *classes;
    struct lag_groups children;    /* names, by the name of a class */
    struct lag_groups targets;     /* methods, by member; the first may be LAG_NONE */
    struct lag_groups dispatchers; /* the reverse */
    struct lag_groups users;       /* methods that call a member, or write a declared field */
};

/* One instruction of a method. */
struct lag_use {
    uint32_t method;
    uint32_t instruction;
};

typedef LAG_VECTOR(struct lag_use) lag_uses;

void lag_hierarchy_init(struct lag_hierarchy *hierarchy, const struct lag_classes *classes);
void lag_hierarchy_deinit(struct lag_hierarchy *hierarchy);

/* The method with code, or the field, that the type has or inherits; else LAG_NONE. */
uint32_t lag_look_up_member(const struct lag_classes *classes, uint32_t type, uint32_t name,
                            uint32_t signature);

/* The member that declares it, as far as is known. */
uint32_t lag_declared_field(const struct lag_classes *classes, uint32_t member);

/* Adds what runs on an object of the type or any below it. False if there are too many to say. */
bool lag_dispatch(const struct lag_hierarchy *hierarchy, uint32_t type, uint32_t name,
                  uint32_t signature, lag_indexes *into);

/* For a call or a lambda; else empty. */
struct lag_slice lag_targets_of(const struct lag_hierarchy *hierarchy,
                                struct lag_instruction instruction);

/* These stop, and return false, at the first use past `most`. */
bool lag_find_calls(const struct lag_hierarchy *hierarchy, uint32_t method, size_t most,
                    lag_uses *into);
bool lag_find_writes(const struct lag_hierarchy *hierarchy, uint32_t field, size_t most,
                     lag_uses *into);

static inline const struct lag_member *lag_member_of_method(const struct lag_classes *classes,
                                                            uint32_t method)
{
    return &classes->members.items[classes->methods.items[method].member];
}

static inline bool lag_makes_lambda(struct lag_instruction instruction)
{
    return instruction.op == LAG_OP_STATIC_LAMBDA || instruction.op == LAG_OP_BOUND_LAMBDA;
}

static inline struct lag_convention lag_convention_at(const struct lag_classes *classes,
                                                      struct lag_instruction instruction)
{
    return lag_is_call(instruction) ? classes->members.items[instruction.operand].convention
                                    : (struct lag_convention){0};
}
