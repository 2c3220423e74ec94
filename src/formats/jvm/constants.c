/* The constant pool. Only what the code refers to is interned. */
#include "base/buffer.h"
#include "formats/jvm/class_file.h"

enum {
    MOST_SLOTS = 254, /* beside a receiver */
    SURROGATE_LEAD = 0xed,
    SURROGATE_PAIR_SIZE = 6,
    NUL_LEAD = 0xc0,
};

void lag_read_constants(struct lag_class_file *file, struct lag_cursor *cursor)
{
    /* The sizes of each kind's two parts. */
    static const uint8_t sizes[][2] = {[LAG_CONSTANT_UTF8] = {2},
                                       [LAG_CONSTANT_INTEGER] = {2, 2},
                                       [LAG_CONSTANT_FLOAT] = {2, 2},
                                       [LAG_CONSTANT_LONG] = {4, 4},
                                       [LAG_CONSTANT_DOUBLE] = {4, 4},
                                       [LAG_CONSTANT_CLASS] = {2},
                                       [LAG_CONSTANT_STRING] = {2},
                                       [LAG_CONSTANT_FIELD] = {2, 2},
                                       [LAG_CONSTANT_METHOD] = {2, 2},
                                       [LAG_CONSTANT_INTERFACE_METHOD] = {2, 2},
                                       [LAG_CONSTANT_NAME_AND_TYPE] = {2, 2},
                                       [LAG_CONSTANT_HANDLE] = {1, 2},
                                       [LAG_CONSTANT_METHOD_TYPE] = {2},
                                       [LAG_CONSTANT_DYNAMIC] = {2, 2},
                                       [LAG_CONSTANT_CALL_SITE] = {2, 2},
                                       [LAG_CONSTANT_MODULE] = {2},
                                       [LAG_CONSTANT_PACKAGE] = {2}};
    uint32_t count = lag_u2(cursor);

    lag_push(&file->constants, (struct lag_constant){.text = lag_text_of("")});
    while (file->constants.count < count && !cursor->failed) {
        struct lag_constant constant = {(uint8_t)lag_u1(cursor), .resolved = LAG_NONE};

        if (constant.tag >= LAG_COUNT_OF(sizes) || !sizes[constant.tag][0]) {
            cursor->failed = true;
            return;
        }
        constant.first = (uint16_t)lag_cursor_big_endian(cursor, sizes[constant.tag][0]);
        constant.second = (uint16_t)lag_cursor_big_endian(cursor, sizes[constant.tag][1]);
        constant.text =
            lag_cursor_bytes(cursor, constant.tag == LAG_CONSTANT_UTF8 ? constant.first : 0);
        lag_push(&file->constants, constant);
        if (constant.tag == LAG_CONSTANT_LONG || constant.tag == LAG_CONSTANT_DOUBLE)
            lag_push(&file->constants, (struct lag_constant){.text = lag_text_of("")});
    }
}

struct lag_constant *lag_constant_at(struct lag_class_file *file, uint32_t index)
{
    bool exists = index < file->constants.count && file->constants.items[index].tag;

    file->is_bad |= !exists;
    return &file->constants.items[exists ? index : 0];
}

/* The ten bits that half of a pair holds. */
static uint32_t surrogate_bits(const char *bytes)
{
    const uint32_t upper = 0x0f;
    const uint32_t lower = 0x3f;
    const unsigned lower_bits = 6;

    return ((uint8_t)bytes[1] & upper) << lower_bits | ((uint8_t)bytes[2] & lower);
}

static bool opens_pair(struct lag_text text)
{
    const uint8_t first_surrogate = 0xa0;

    return text.size >= SURROGATE_PAIR_SIZE && (uint8_t)text.data[0] == SURROGATE_LEAD &&
           (uint8_t)text.data[1] >= first_surrogate &&
           (uint8_t)text.data[SURROGATE_PAIR_SIZE / 2] == SURROGATE_LEAD;
}

/* From modified UTF-8. NUL is dropped, as it is from logs. */
static struct lag_text decode(lag_buffer *plain, struct lag_text text)
{
    if (!lag_text_has(text, (char)SURROGATE_LEAD) && !lag_text_has(text, (char)NUL_LEAD))
        return text;

    plain->count = 0;
    while (text.size) {
        size_t size = 1;

        if (opens_pair(text)) {
            size = SURROGATE_PAIR_SIZE;
            lag_append_utf8(plain, lag_join_surrogates(surrogate_bits(text.data),
                                                       surrogate_bits(text.data + size / 2)));
        } else if ((uint8_t)text.data[0] == NUL_LEAD) {
            size = LAG_MIN(text.size, 2U);
        } else {
            lag_append_char(plain, text.data[0]);
        }
        text = lag_text_skip(text, size);
    }
    return lag_buffer_text(plain);
}

uint32_t lag_constant_string(struct lag_class_file *file, uint32_t index)
{
    struct lag_constant *constant = lag_constant_at(file, index);

    if (constant->tag == LAG_CONSTANT_CLASS || constant->tag == LAG_CONSTANT_STRING)
        constant = lag_constant_at(file, constant->first);
    if (constant->tag != LAG_CONSTANT_UTF8) {
        file->is_bad = true;
        return LAG_NAME_VOID;
    }
    if (constant->resolved == LAG_NONE)
        constant->resolved =
            lag_intern(&file->classes->strings, decode(&file->scratch, constant->text));
    return constant->resolved;
}

/* LAG_NONE if the text does not start with one. */
static uint32_t take_type(struct lag_classes *classes, struct lag_text *rest)
{
    static const char letters[] = "VZCFDJIBS";
    struct lag_text whole = *rest;

    while (lag_text_starts_with(*rest, "["))
        *rest = lag_text_skip(*rest, 1);

    bool is_array = rest->size < whole.size;
    bool is_class = lag_text_starts_with(*rest, "L") && lag_text_has(*rest, ';');
    if (!is_class && !(rest->size && lag_is_one_of(rest->data[0], letters)))
        return LAG_NONE;

    struct lag_text name = is_class ? lag_text_split(rest, ';') : lag_text_head(*rest, 1);
    *rest = lag_text_skip(*rest, !is_class);
    if (is_array)
        return lag_intern(&classes->strings, lag_text_head(whole, whole.size - rest->size));
    if (is_class)
        return lag_intern(&classes->strings, lag_text_skip(name, 1));
    return (uint32_t)LAG_MIN(strchr(letters, name.data[0]) - letters, LAG_NAME_INT);
}

static uint32_t add_signature(struct lag_classes *classes, uint32_t descriptor)
{
    struct lag_text rest = lag_class_text(classes, descriptor);
    struct lag_signature signature = {.first_parameter = (uint32_t)classes->lists.count,
                                      .is_of_method = lag_text_starts_with(rest, "(")};

    rest = lag_text_skip(rest, signature.is_of_method);
    while (signature.is_of_method && !lag_text_starts_with(rest, ")")) {
        uint32_t type = take_type(classes, &rest);

        if (type == LAG_NONE || type == LAG_NAME_VOID ||
            signature.slots + lag_slots_of(type) > MOST_SLOTS)
            return LAG_NONE;
        lag_push(&classes->lists, type);
        signature.parameter_count++;
        signature.slots += (uint8_t)lag_slots_of(type);
    }

    rest = lag_text_skip(rest, signature.is_of_method);
    signature.result = take_type(classes, &rest);
    if (signature.result == LAG_NONE)
        return LAG_NONE;
    lag_push(&classes->signatures, signature);
    return *lag_map_at(&classes->signature_of, descriptor, (uint32_t)classes->signatures.count - 1);
}

uint32_t lag_add_member(struct lag_class_file *file, uint32_t owner, uint32_t name,
                        uint32_t descriptor)
{
    struct lag_classes *classes = file->classes;
    uint32_t signature = lag_map_get(&classes->signature_of, descriptor);

    signature = signature == LAG_NONE ? add_signature(classes, descriptor) : signature;
    if (signature == LAG_NONE) {
        file->is_bad = true;
        signature = add_signature(classes, LAG_NAME_GIVES_NOTHING);
    }

    uint32_t member = *lag_map_at(&classes->member_of, lag_hash_triple(owner, name, signature),
                                  (uint32_t)classes->members.count);
    if (member == classes->members.count)
        lag_push(&classes->members, (struct lag_member){owner, name, signature, LAG_NONE});
    return member;
}

uint32_t lag_constant_member(struct lag_class_file *file, uint32_t index)
{
    struct lag_constant *constant = lag_constant_at(file, index);

    if (constant->tag < LAG_CONSTANT_FIELD || constant->tag > LAG_CONSTANT_INTERFACE_METHOD) {
        file->is_bad = true;
        return lag_add_member(file, LAG_NAME_VOID, LAG_NAME_VOID, LAG_NAME_GIVES_NOTHING);
    }
    if (constant->resolved == LAG_NONE) {
        const struct lag_constant *naming = lag_constant_at(file, constant->second);
        uint32_t owner = lag_constant_string(file, constant->first);
        uint32_t name = lag_constant_string(file, naming->first);

        constant->resolved =
            lag_add_member(file, owner, name, lag_constant_string(file, naming->second));
    }
    return constant->resolved;
}
