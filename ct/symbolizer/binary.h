/* An object that a profiled process has mapped. The symbolizer keeps its file open, so it can still read one
 * that has been deleted, or that never had a name. Each step of reading waits until a request needs it. */
#ifndef SYMBOLIZER_BINARY_H
#define SYMBOLIZER_BINARY_H

#include <sys/stat.h>

#include "profile/dwarf/debug_file.h"

struct binary {
    struct object object;
    struct stat status; /* when it was introduced */
    struct elf_file own;
    struct debug_file debug;
    struct binary_signatures *signatures; /* NULL until one is asked for */
    bool is_found, is_overwritten;
    enum { ADA_UNKNOWN, ADA_ABSENT, ADA_PRESENT } ada;
};

/* Finds the binary for this version of the file, or makes one. Binaries last as long as the symbolizer. */
struct binary *binary_intern(const char *path, const char *build_id, int descriptor,
                             const struct debug_search *search);

/* False, with a warning, once the file has been written to. Nothing of it may be read then. */
bool binary_is_intact(struct binary *binary);

/* The separate debug file if there is one, and else the object's own. libdw may not have opened it. */
struct debug_file *binary_found_debug_file(struct binary *binary);

/* The same, opened by libdw. NULL if it has no DWARF that can be read. */
struct debug_file *binary_debug_file(struct binary *binary);

#endif
