#include "profile/signature/types.h"

#include <dwarf.h>
#include <glib.h>

bool types_of(Dwarf_Die *die, Dwarf_Die *type)
{
    Dwarf_Attribute attribute;
    if (!dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type) ||
        dwarf_peel_type(type, type) != 0)
        return false;
    /* With -fdebug-types-section, the definition is in a unit of its own. */
    dwarf_formref_die(dwarf_attr(type, DW_AT_signature, &attribute), type);
    return true;
}

uint64_t types_number(Dwarf_Die *die, unsigned attribute)
{
    Dwarf_Attribute found;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &number) == 0 ? number : 0;
}

const char *types_name(Dwarf_Die *die)
{
    const char *name = dwarf_diename(die);
    return name ? name : "";
}

bool types_is_record(Dwarf_Die *type)
{
    int tag = dwarf_tag(type);
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

bool types_is_pointer(Dwarf_Die *type)
{
    int tag = dwarf_tag(type);
    /* The one type that is left unspecified is that of nullptr. */
    return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
           tag == DW_TAG_rvalue_reference_type || tag == DW_TAG_unspecified_type;
}

uint64_t types_size(Dwarf_Die *type, unsigned word)
{
    Dwarf_Word size;
    Dwarf_Die target;
    if (types_is_pointer(type))
        return word;
    if (dwarf_tag(type) == DW_TAG_ptr_to_member_type)
        return types_of(type, &target) && dwarf_tag(&target) == DW_TAG_subroutine_type ? 2 * word : word;
    return dwarf_aggregate_size(type, &size) == 0 ? size : 0;
}

bool types_is_field(Dwarf_Die *die)
{
    return dwarf_tag(die) == DW_TAG_inheritance ||
           (dwarf_tag(die) == DW_TAG_member && !dwarf_hasattr(die, DW_AT_declaration));
}

bool types_is_string(Dwarf_Die *type)
{
    return types_is_record(type) && g_str_has_prefix(types_name(type), "basic_string<char, std::");
}

/* Whether a member function is a copy or move constructor: it has the record's name, and takes a reference to
 * the record. gcc names an instance of a template with its arguments, and such a one never counts. */
static bool is_copy_constructor(Dwarf_Die *record, Dwarf_Die *function)
{
    const char *record_name = types_name(record), *name = types_name(function);
    size_t length = strcspn(record_name, "<");
    if (strlen(name) != length || strncmp(name, record_name, length) != 0)
        return false;
    unsigned parameters = 0;
    bool takes_record = false;
    FOR_EACH_CHILD(parameter, function)
    {
        Dwarf_Die reference, target;
        if (dwarf_tag(&parameter) != DW_TAG_formal_parameter || dwarf_hasattr(&parameter, DW_AT_artificial))
            continue;
        takes_record = parameters++ == 0 && types_of(&parameter, &reference) &&
                       types_is_pointer(&reference) && dwarf_tag(&reference) != DW_TAG_pointer_type &&
                       types_of(&reference, &target) && target.addr == record->addr;
    }
    return takes_record;
}

/* clang states the answer. From gcc's DWARF it has to be worked out by the rules of the language. */
static bool is_passed_by_reference(Dwarf_Die *type, unsigned depth)
{
    Dwarf_Die part;
    if (dwarf_tag(type) == DW_TAG_array_type && depth < TYPES_DEEPEST && types_of(type, &part))
        return is_passed_by_reference(&part, depth + 1);
    if (!types_is_record(type) || depth == TYPES_DEEPEST)
        return false;
    if (dwarf_hasattr(type, DW_AT_calling_convention))
        return types_number(type, DW_AT_calling_convention) == DW_CC_pass_by_reference;
    if (types_is_string(type) || dwarf_hasattr(type, DW_AT_containing_type))
        return true;

    unsigned copiers = 0, deleted_copiers = 0;
    FOR_EACH_CHILD(child, type)
    {
        if (types_number(&child, DW_AT_virtuality) ||
            (types_is_field(&child) && types_of(&child, &part) && is_passed_by_reference(&part, depth + 1)))
            return true;
        if (dwarf_tag(&child) != DW_TAG_subprogram || dwarf_hasattr(&child, DW_AT_artificial))
            continue;
        bool copies = is_copy_constructor(type, &child), is_deleted = dwarf_hasattr(&child, DW_AT_deleted);
        copiers += copies;
        deleted_copiers += copies && is_deleted;
        if ((copies || *types_name(&child) == '~') && !is_deleted &&
            types_number(&child, DW_AT_defaulted) != DW_DEFAULTED_in_class)
            return true;
    }
    return copiers && copiers == deleted_copiers;
}

bool types_is_passed_by_reference(Dwarf_Die *type)
{
    return is_passed_by_reference(type, 0);
}
