/* The compilation units of one object, by the offsets of their code. */
#ifndef PROFILE_UNITS_H
#define PROFILE_UNITS_H

#include <elfutils/libdw.h>

#include "profile/dwarf/line_tables.h"

/* Reads the ranges of all units, and nothing else of them. It must not outlive the Dwarf. */
struct units *units_new(Dwarf *dwarf, const struct elf_file *file);
void units_free(struct units *units);

/* The first unit that covers an object offset, or NULL. Pointers to units are in the order of the file. */
Dwarf_Die *units_find(struct units *units, uint64_t offset);

/* Makes a path whole, by the folder in which its unit was compiled. It lasts as long as the `struct units`.
 */
const char *units_path(struct units *units, Dwarf_Die *unit, const char *path);

/* The first keeps libdw's last error, unless there is one already, and the second gives it, or NULL. */
void units_note_failure(struct units *units);
const char *units_failure(const struct units *units);

#endif
