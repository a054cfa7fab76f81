/* Questions about the types that DWARF describes. */
#ifndef PROFILE_SIGNATURE_TYPES_H
#define PROFILE_SIGNATURE_TYPES_H

#include <elfutils/libdw.h>
#include <stdbool.h>

/* Types nest no deeper than this, unless the DWARF is damaged. */
enum { TYPES_DEEPEST = 64 };

/* Gives the type of a parameter, function, member or pointer, without typedefs and qualifiers. Returns false
 * for void. */
bool types_of(Dwarf_Die *die, Dwarf_Die *type);

/* A numeric attribute of the entry or of one that it completes, or 0. */
uint64_t types_number(Dwarf_Die *die, unsigned attribute);

/* The entry's name, or an empty text. */
const char *types_name(Dwarf_Die *die);

/* The size in bytes, or 0 if it is not given. */
uint64_t types_size(Dwarf_Die *type, unsigned word);

/* Whether it is a structure, class or union. */
bool types_is_record(Dwarf_Die *type);

bool types_is_pointer(Dwarf_Die *type);

/* Whether it is a data member or a base that each object of the record holds. */
bool types_is_field(Dwarf_Die *die);

/* Whether it is a std::string, for which clang gives a bare declaration. */
bool types_is_string(Dwarf_Die *type);

/* Whether C++ passes and returns it by a hidden pointer, because it may not be copied byte for byte. */
bool types_is_passed_by_reference(Dwarf_Die *type);

#define FOR_EACH_CHILD(child, parent)                                                                        \
    for (Dwarf_Die child, *more_##child = dwarf_child(parent, &(child)) == 0 ? &(child) : NULL;              \
         more_##child; more_##child = dwarf_siblingof(&(child), &(child)) == 0 ? &(child) : NULL)

#endif
