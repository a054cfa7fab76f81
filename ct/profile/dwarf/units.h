/* The compilation units of one object, by the offsets of their code, and the source lines that they give. The
 * recorder and the reports both take their lines from here. */
#ifndef PROFILE_UNITS_H
#define PROFILE_UNITS_H

#include <elfutils/libdw.h>

/* The path is NULL if it is unknown. Paths last as long as the `struct units`. */
struct source_line {
    const char *path;
    uint32_t line;
};

/* Reads the ranges of all units, and nothing else of them. It must not outlive the Dwarf. */
struct units *units_new(Dwarf *dwarf);
void units_free(struct units *units);

/* The first unit that covers an object offset, or NULL. Pointers to units are in the order of the file. */
Dwarf_Die *units_find(struct units *units, uint64_t offset);

struct source_line units_line(struct units *units, uint64_t offset);

/* Makes a path from libdw whole, by the folder in which its unit was compiled. */
const char *units_path(struct units *units, Dwarf_Die *unit, const char *path);

/* The first keeps libdw's last error, unless there is one already, and the second gives it, or NULL. */
void units_note_failure(struct units *units);
const char *units_failure(const struct units *units);

/* Linkers move the ranges of the code that they discard to 0 or 1. */
#define UNITS_LOWEST_OFFSET 2

#endif
