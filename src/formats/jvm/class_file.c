/* The frame of a class file, after chapter 4 of the JVM's specification. */
#include "formats/jvm/class_file.h"

#define MAGIC 0xcafebabe

enum {
    STATIC = 0x0008,
};

struct lag_text lag_read_attribute(struct lag_class_file *file, struct lag_cursor *cursor,
                                   struct lag_cursor *ret)
{
    struct lag_text name = lag_constant_at(file, lag_u2(cursor))->text;

    *ret = (struct lag_cursor){lag_cursor_bytes(cursor, lag_u4(cursor))};
    file->is_bad |= cursor->failed;
    return name;
}

static void skip_members(struct lag_class_file *file, struct lag_cursor *cursor)
{
    struct lag_cursor content;

    for (uint32_t left = lag_u2(cursor); left && !cursor->failed; left--) {
        lag_cursor_bytes(cursor, sizeof(uint16_t[3]));
        for (uint32_t count = lag_u2(cursor); count && !cursor->failed; count--)
            lag_read_attribute(file, cursor, &content);
    }
}

static void read_bootstraps(struct lag_class_file *file, struct lag_cursor *cursor)
{
    for (uint32_t left = lag_u2(cursor); left && !cursor->failed; left--) {
        const char *start = cursor->bytes.data + cursor->offset;

        lag_u2(cursor);
        lag_cursor_bytes(cursor, lag_u2(cursor) * sizeof(uint16_t));
        lag_push(&file->bootstraps, lag_text_between(start, cursor->bytes.data + cursor->offset));
    }
    file->is_bad |= cursor->failed;
}

/* They come last, and the code needs them. */
static void read_class_attributes(struct lag_class_file *file, struct lag_cursor cursor,
                                  struct lag_class *class)
{
    skip_members(file, &cursor);
    skip_members(file, &cursor);
    for (uint32_t left = lag_u2(&cursor); left && !cursor.failed; left--) {
        struct lag_cursor content;
        struct lag_text name = lag_read_attribute(file, &cursor, &content);

        if (lag_text_is(name, "SourceFile"))
            class->file = lag_constant_string(file, lag_u2(&content));
        else if (lag_text_is(name, "BootstrapMethods"))
            read_bootstraps(file, &content);
    }
    file->is_bad |= cursor.failed;
}

/* A field is read as a method without code. */
static struct lag_method read_member(struct lag_class_file *file, struct lag_cursor *cursor,
                                     uint32_t owner)
{
    struct lag_method method = {.class = (uint32_t)file->classes->list.count,
                                .first_name = LAG_NONE,
                                .is_static = lag_u2(cursor) & STATIC};
    uint32_t name = lag_constant_string(file, lag_u2(cursor));

    method.member = lag_add_member(file, owner, name, lag_constant_string(file, lag_u2(cursor)));
    for (uint32_t left = lag_u2(cursor); left && !file->is_bad; left--) {
        struct lag_cursor content;

        if (lag_text_is(lag_read_attribute(file, cursor, &content), "Code"))
            lag_read_code(file, &content, &method);
    }
    return method;
}

static void read_members(struct lag_class_file *file, struct lag_cursor *cursor, uint32_t owner)
{
    struct lag_classes *classes = file->classes;
    size_t first_method = classes->methods.count;

    for (uint32_t left = lag_u2(cursor); left && !file->is_bad; left--) {
        uint32_t field = read_member(file, cursor, owner).member;

        file->is_bad |= lag_signature_of(classes, field)->is_of_method;
        if (!file->is_bad)
            classes->members.items[field].declared = field;
    }
    for (uint32_t left = lag_u2(cursor); left && !file->is_bad; left--) {
        struct lag_method method = read_member(file, cursor, owner);

        file->is_bad |= !lag_signature_of(classes, method.member)->is_of_method;
        lag_push(&classes->methods, method);
    }

    classes->methods.count = file->is_bad ? first_method : classes->methods.count;
    for (size_t i = first_method; i < classes->methods.count; i++)
        classes->members.items[classes->methods.items[i].member].declared = (uint32_t)i;
}

static void read_parents(struct lag_class_file *file, struct lag_cursor *cursor,
                         struct lag_class *class)
{
    lag_indexes *lists = &file->classes->lists;
    uint32_t superclass = lag_u2(cursor);

    class->first_parent = (uint32_t)lists->count;
    if (superclass)
        lag_push(lists, lag_constant_string(file, superclass));
    for (uint32_t left = lag_u2(cursor); left && !file->is_bad; left--)
        lag_push(lists, lag_constant_string(file, lag_u2(cursor)));
    class->parent_count = (uint32_t)lists->count - class->first_parent;
}

static void class_file_deinit(struct lag_class_file *file)
{
    free(file->constants.items);
    free(file->bootstraps.items);
    free(file->scratch.items);
    free(file->ranges.items);
    free(file->line_at.items);
    free(file->instruction_at.items);
}

bool lag_read_class(struct lag_classes *classes, struct lag_text bytes)
{
    LAG_CLEANUP(class_file_deinit) struct lag_class_file file = {classes};
    struct lag_cursor cursor = {bytes};
    struct lag_class class = {.file = LAG_NONE};

    if (lag_u4(&cursor) != MAGIC)
        return false;

    /* Neither the version nor the class's flags matter. */
    lag_u4(&cursor);
    lag_read_constants(&file, &cursor);
    lag_u2(&cursor);
    class.name = lag_constant_string(&file, lag_u2(&cursor));
    if (!file.is_bad && lag_map_get(&classes->class_of, class.name) != LAG_NONE)
        return true;

    read_parents(&file, &cursor, &class);
    read_class_attributes(&file, cursor, &class);
    read_members(&file, &cursor, class.name);
    if (file.is_bad)
        return false;

    lag_map_at(&classes->class_of, class.name, (uint32_t)classes->list.count);
    lag_push(&classes->list, class);
    return true;
}
