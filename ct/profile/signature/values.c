#include "profile/signature/values.h"

#include <dwarf.h>
#include <stdlib.h>

#include "profile/signature/types.h"

enum { X87_BYTES = 10 };

static const struct signature_value unknown = {.kind = VALUE_UNKNOWN};

uint32_t values_add_name(struct values *values, const char *name)
{
    uint32_t offset = values->names->len;
    g_string_append_len(values->names, name, (gssize)strlen(name) + 1);
    return offset;
}

static struct signature_value scalar(enum value_kind kind, const struct place *place, uint64_t size)
{
    const uint32_t piece = sizeof(uint64_t);
    struct signature_value value = {place_read(place, 0, MIN(size, piece)), .kind = kind, .size = size};
    if (size > piece)
        value.second = place_read(place, (int32_t)piece, size - piece);
    bool is_found = value.first.base && (size <= piece || value.second.base);
    return is_found && size > 0 && size <= 2 * (uint64_t)piece ? value : unknown;
}

static struct signature_value describe_number(const struct values *values, Dwarf_Die *type,
                                              const struct place *place)
{
    uint64_t size = types_size(type, values->machine->word);
    switch (types_number(type, DW_AT_encoding)) {
    case DW_ATE_boolean:
        return scalar(VALUE_BOOLEAN, place, size);
    case DW_ATE_signed:
    case DW_ATE_signed_char:
        return scalar(strcmp(types_name(type), "char") == 0 ? VALUE_CHARACTER : VALUE_SIGNED, place, size);
    case DW_ATE_unsigned:
    case DW_ATE_unsigned_char:
        return scalar(VALUE_UNSIGNED, place, size);
    case DW_ATE_UTF:
        return scalar(size == sizeof(gunichar) ? VALUE_CHARACTER : VALUE_UNSIGNED, place, size);
    case DW_ATE_float:
        if (size == sizeof(float) || size == sizeof(double))
            return scalar(VALUE_FLOATING, place, size);
        if (values->machine->elf_machine != EM_AARCH64 && strcmp(types_name(type), "long double") == 0)
            return scalar(VALUE_FLOATING, place, X87_BYTES);
        return unknown;
    case DW_ATE_complex_float:
        return (struct signature_value){.kind = VALUE_AGGREGATE};
    default:
        return unknown;
    }
}

static struct signature_value describe_enumeration(struct values *values, Dwarf_Die *type,
                                                   const struct place *place)
{
    Dwarf_Die base;
    uint64_t encoding = types_of(type, &base) ? types_number(&base, DW_AT_encoding) : DW_ATE_signed;
    bool is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
    struct signature_value value =
        scalar(is_signed ? VALUE_SIGNED : VALUE_UNSIGNED, place, types_size(type, values->machine->word));
    value.first_enumerator = values->enumerators->len;
    FOR_EACH_CHILD(child, type)
    {
        if (dwarf_tag(&child) != DW_TAG_enumerator)
            continue;
        struct signature_enumerator enumerator = {types_number(&child, DW_AT_const_value),
                                                  values_add_name(values, types_name(&child))};
        g_array_append_val(values->enumerators, enumerator);
        value.enumerator_count++;
    }
    return value;
}

static const char *namespace_of(struct values *values, Dwarf_Die *type)
{
    const char *name = g_hash_table_lookup(values->namespaces, type->addr);
    if (!name) {
        Dwarf_Die declaration = *type, *scopes = NULL;
        Dwarf_Attribute attribute;
        dwarf_formref_die(dwarf_attr(type, DW_AT_specification, &attribute), &declaration);
        name = dwarf_getscopes_die(&declaration, &scopes) > 1 ? types_name(&scopes[1]) : "";
        free(scopes);
        g_hash_table_insert(values->namespaces, type->addr, (void *)name);
    }
    return name;
}

/* The offset of the first field with this name, at any depth; with a NULL name, of the first pointer. Gives
 * -1 if there is none. */
static int32_t find_field(Dwarf_Die *record, const char *name, unsigned depth)
{
    FOR_EACH_CHILD(field, record)
    {
        Dwarf_Die type;
        if (!types_is_field(&field) || !types_of(&field, &type))
            continue;
        int32_t inner = -1;
        if (name ? strcmp(types_name(&field), name) == 0 : types_is_pointer(&type))
            inner = 0;
        else if (types_is_record(&type) && depth < TYPES_DEEPEST)
            inner = find_field(&type, name, depth + 1);
        if (inner >= 0)
            return (int32_t)types_number(&field, DW_AT_data_member_location) + inner;
    }
    return -1;
}

static struct signature_value counted_string(struct value_source bytes, struct value_source length)
{
    return bytes.base && length.base ? (struct signature_value){bytes, length, .kind = VALUE_COUNTED_STRING}
                                     : unknown;
}

static bool has_standard_allocator(Dwarf_Die *string)
{
    const char *name = types_name(string);
    return strstr(name, ", std::allocator<char>") || strstr(name, ", std::__1::allocator<char>");
}

/* The layouts of C++'s strings are fixed by each library's binary interface, which its namespace names. */
static struct signature_value describe_cxx_record(struct values *values, Dwarf_Die *type,
                                                  const struct place *place)
{
    int32_t word = values->machine->word;
    struct value_source first = place_read(place, 0, word), second = place_read(place, word, word);
    bool is_view = g_str_has_prefix(types_name(type), "basic_string_view<char, std::");
    const char *library = is_view || types_is_string(type) ? namespace_of(values, type) : "";
    bool is_libcxx = strcmp(library, "__1") == 0, is_plain = strcmp(library, "std") == 0;
    /* An allocator with a state of its own moves the fields. std::pmr's has one pointer, which comes first.
     */
    bool is_cxx11 = strcmp(library, "__cxx11") == 0;
    if (is_cxx11 && strstr(types_name(type), ", std::pmr::polymorphic_allocator<char>"))
        return counted_string(second, place_read(place, 2 * word, word));
    if (!is_view && !has_standard_allocator(type))
        return (struct signature_value){.kind = VALUE_AGGREGATE};
    if (is_cxx11 || (is_view && is_libcxx))
        return counted_string(first, second);
    if (is_view && is_plain)
        return counted_string(second, first);
    if (is_plain) { /* libstdc++'s old string has its length three words before its bytes */
        struct place bytes = place_at(first, 0);
        return counted_string(first, place_read(&bytes, -3 * word, word));
    }
    if (is_libcxx && place->in_memory && place->offset == 0 && first.base)
        return (struct signature_value){place->pieces[0], .kind = VALUE_LIBCXX_STRING};
    return (struct signature_value){.kind = VALUE_AGGREGATE};
}

static struct signature_value describe_rust_record(struct values *values, Dwarf_Die *type,
                                                   const struct place *place)
{
    static const char *const slices[] = {"&str", "&mut str", "alloc::boxed::Box<str, alloc::alloc::Global>",
                                         NULL};
    const char *name = types_name(type);
    bool is_slice = g_strv_contains(slices, name);
    bool is_string = strcmp(name, "String") == 0 && strcmp(namespace_of(values, type), "string") == 0;
    int32_t bytes = is_slice || is_string ? find_field(type, NULL, 0) : -1,
            length = bytes >= 0 ? find_field(type, is_slice ? "length" : "len", 0) : -1;
    if (length < 0)
        return (struct signature_value){.kind = VALUE_AGGREGATE};
    uint32_t word = values->machine->word;
    return counted_string(place_read(place, bytes, word), place_read(place, length, word));
}

/* A pointer to uint8_t is one to data, though the type is an unsigned char. */
static bool points_to_text(Dwarf_Die *pointer, Dwarf_Die *target)
{
    Dwarf_Attribute attribute;
    Dwarf_Die type = *pointer;
    for (unsigned depth = 0;
         depth < TYPES_DEEPEST && dwarf_formref_die(dwarf_attr(&type, DW_AT_type, &attribute), &type);
         depth++)
        if (g_str_has_suffix(types_name(&type), "int8_t"))
            return false;
    uint64_t encoding = types_number(target, DW_AT_encoding);
    return dwarf_tag(target) == DW_TAG_base_type &&
           (encoding == DW_ATE_signed_char || encoding == DW_ATE_unsigned_char);
}

static struct signature_value describe(struct values *values, Dwarf_Die *type, const struct place *place,
                                       unsigned depth);

/* A reference shows what it refers to, unless that is an aggregate. */
static struct signature_value describe_pointer(struct values *values, Dwarf_Die *type,
                                               const struct place *place, unsigned depth)
{
    struct signature_value pointer = scalar(VALUE_POINTER, place, values->machine->word);
    Dwarf_Die target;
    if (pointer.kind == VALUE_UNKNOWN || depth == SOURCE_MAX_LOADS || !types_of(type, &target))
        return pointer;
    bool is_reference = dwarf_tag(type) != DW_TAG_pointer_type || *types_name(type) == '&';
    if (!is_reference && points_to_text(type, &target)) {
        pointer.kind = VALUE_C_STRING;
        return pointer;
    }
    if (!is_reference)
        return pointer;
    struct place there = place_at(pointer.first, 0);
    struct signature_value value = describe(values, &target, &there, depth + 1);
    return value.kind == VALUE_AGGREGATE || value.kind == VALUE_UNKNOWN ? pointer : value;
}

static struct signature_value describe(struct values *values, Dwarf_Die *type, const struct place *place,
                                       unsigned depth)
{
    if (dwarf_tag(type) == DW_TAG_base_type)
        return describe_number(values, type, place);
    if (dwarf_tag(type) == DW_TAG_enumeration_type)
        return describe_enumeration(values, type, place);
    if (types_is_pointer(type))
        return describe_pointer(values, type, place, depth);
    if (types_is_record(type))
        return (values->is_rust ? describe_rust_record : describe_cxx_record)(values, type, place);
    return (struct signature_value){.kind = VALUE_AGGREGATE};
}

struct signature_value values_describe(struct values *values, Dwarf_Die *owner, const struct place *place)
{
    Dwarf_Die type;
    return types_of(owner, &type) ? describe(values, &type, place, 0)
                                  : (struct signature_value){.kind = VALUE_NONE};
}
