/* Names the function that a DWARF entry (a DIE) describes. */
#ifndef PROFILE_DIE_NAMES_H
#define PROFILE_DIE_NAMES_H

#include <elfutils/libdw.h>
#include <stdbool.h>

/* See demangle.h. `plain` is NULL if it is the same as `readable`. */
struct die_name {
    const char *readable, *plain;
};

/* Remembers the DIEs that it has visited, so it must not outlive their Dwarf. */
struct die_names *die_names_new(void);
void die_names_free(struct die_names *names);

/* The demangled linkage name. Without one, the name with its namespaces and classes, but without parameters:
 * `shop::Till::open`. The result lasts until the next call. */
struct die_name die_names_function(struct die_names *names, Dwarf_Die *function);

/* The linkage name as it is, or NULL. */
const char *die_names_symbol(Dwarf_Die *die);

/* Whether the DIE is in a unit that was written in Ada. */
bool die_names_is_ada(Dwarf_Die *die);

#endif
