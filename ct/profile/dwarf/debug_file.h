/* Finds and opens the debug information of exactly the build that was profiled. */
#ifndef PROFILE_DEBUG_FILE_H
#define PROFILE_DEBUG_FILE_H

#include "profile/dwarf/debug_search.h"
#include "profile/dwarf/elf_file.h"
#include "profile/dwarf/units.h"

struct debug_file {
    const struct debug_search *search;
    const char *object_path;
    struct elf_file main;   /* the object itself, or its separate debug file */
    struct elf_file shared; /* what dwz has moved out of that, if anything */
    Dwarf *dwarf;           /* NULL if the build has no debug information that can be read */
    Dwarf *shared_dwarf;
    struct units *units; /* NULL if `dwarf` is */
    struct line_tables *lines;
    bool has_tried_dwarf, has_tried_lines;
    bool has_warned_of_damage, has_warned_of_split;
};

/* Opens the DWARF of the object itself, or else of its separate debug file. Fails if it finds none, and the
 * object is missing or is another build. The object's path and the search must outlive the file. */
bool debug_file_open(struct debug_file *file, const struct object *object, const struct debug_search *search,
                     GError **error);
/* The two steps of that, for a caller that has the object open. The first closes `file->main`, which holds
 * the object, unless that has DWARF, and opens the best separate file in its place. It reads no DWARF. */
void debug_file_find(struct debug_file *file, const struct object *object);
void debug_file_read(struct debug_file *file);

/* These two need only debug_file_find, and read what they need. The path lasts as long as the file. */
bool debug_file_has_lines(struct debug_file *file);
struct source_line debug_file_line(struct debug_file *file, uint64_t offset);

void debug_file_close(struct debug_file *file);

/* Sets `entries` to the DIE that has a unit's functions under it. With -gsplit-dwarf that is in another file,
 * and this fails, with a warning, if that cannot be read. */
bool debug_file_entries(struct debug_file *file, Dwarf_Die *unit, Dwarf_Die *entries);

/* Warns, once, if any of the units or lines that were asked for could not be read. */
void debug_file_warn_of_damage(struct debug_file *file);

/* Whether the file at the object's path is still the build that was profiled. */
bool debug_file_is_current(const struct object *object, GError **error);

#endif
