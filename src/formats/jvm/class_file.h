/* What the parts of the reader of class files share. A bad index or size marks the file as bad. */
#pragma once

#include "formats/jvm/jvm.h"
#include "input/cursor.h"

enum lag_constant_tag {
    LAG_CONSTANT_UTF8 = 1,
    LAG_CONSTANT_INTEGER = 3,
    LAG_CONSTANT_FLOAT,
    LAG_CONSTANT_LONG,
    LAG_CONSTANT_DOUBLE,
    LAG_CONSTANT_CLASS,
    LAG_CONSTANT_STRING,
    LAG_CONSTANT_FIELD,
    LAG_CONSTANT_METHOD,
    LAG_CONSTANT_INTERFACE_METHOD,
    LAG_CONSTANT_NAME_AND_TYPE,
    LAG_CONSTANT_HANDLE = 15,
    LAG_CONSTANT_METHOD_TYPE,
    LAG_CONSTANT_DYNAMIC,
    LAG_CONSTANT_CALL_SITE,
    LAG_CONSTANT_MODULE,
    LAG_CONSTANT_PACKAGE,
};

struct lag_constant {
    uint8_t tag;
    uint16_t first;
    uint16_t second;
    uint32_t resolved; /* its string or member, once that has been asked for */
    struct lag_text text;
};

/* The stretch of code in which a slot has a name. */
struct lag_local_range {
    uint32_t start;
    uint32_t end;
    uint16_t slot;
    uint16_t name; /* a constant */
};

struct lag_class_file {
    struct lag_classes *classes;
    bool is_bad;
    LAG_VECTOR(struct lag_constant) constants;
    LAG_VECTOR(struct lag_text) bootstraps;
    lag_buffer scratch;

    /* Of the method in hand. */
    LAG_VECTOR(struct lag_local_range) ranges;
    lag_indexes line_at;        /* by offset */
    lag_indexes instruction_at; /* likewise; LAG_NONE within one */
    uint16_t line;
};

static inline uint32_t lag_u1(struct lag_cursor *cursor)
{
    return (uint32_t)lag_cursor_big_endian(cursor, 1);
}

static inline uint32_t lag_u2(struct lag_cursor *cursor)
{
    return (uint32_t)lag_cursor_big_endian(cursor, 2);
}

static inline uint32_t lag_u4(struct lag_cursor *cursor)
{
    return (uint32_t)lag_cursor_big_endian(cursor, 4);
}

void lag_read_constants(struct lag_class_file *file, struct lag_cursor *cursor);

/* Never NULL. */
struct lag_constant *lag_constant_at(struct lag_class_file *file, uint32_t index);

/* Of a text, a string or a class. */
uint32_t lag_constant_string(struct lag_class_file *file, uint32_t index);

uint32_t lag_constant_member(struct lag_class_file *file, uint32_t index);
uint32_t lag_add_member(struct lag_class_file *file, uint32_t owner, uint32_t name,
                        uint32_t descriptor);

/* Returns its name. */
struct lag_text lag_read_attribute(struct lag_class_file *file, struct lag_cursor *cursor,
                                   struct lag_cursor *ret);

void lag_read_code(struct lag_class_file *file, struct lag_cursor *cursor,
                   struct lag_method *method);

void lag_emit(struct lag_class_file *file, enum lag_op op, unsigned pops, unsigned pushes,
              uint32_t operand);
void lag_emit_dynamic_call(struct lag_class_file *file, uint32_t index);
