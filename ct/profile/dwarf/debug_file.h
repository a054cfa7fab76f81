/* Finds the DWARF of exactly the build that was profiled. It looks on this machine only, never on a network.
 */
#ifndef PROFILE_DEBUG_FILE_H
#define PROFILE_DEBUG_FILE_H

#include <elfutils/libdw.h>

#include "profile/profile.h"

struct debug_file {
    Elf *elf;
    Dwarf *dwarf; /* NULL if the build has no debug information */
    int descriptor;
};

/* Tries the object itself, then its build-id and its debug link in `folders` (NULL-terminated, or NULL) and
 * in the usual places. Fails if it finds no DWARF and the object is missing or is another build. */
bool debug_file_open(struct debug_file *file, const struct object *object, char *const *folders,
                     GError **error);
void debug_file_close(struct debug_file *file);

/* Whether the file at the object's path is still the build that was profiled. */
bool debug_file_is_current(const struct object *object, GError **error);

#endif
