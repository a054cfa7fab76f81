/* Disassembles a range of an object by running objdump, or $OBJDUMP. */
#ifndef ANNOTATE_OBJDUMP_H
#define ANNOTATE_OBJDUMP_H

#include <glib.h>
#include <stdint.h>

struct objdump_instruction {
    uint64_t offset;
    char *text;
};

/* The instructions that start at object offsets from `first` to `last`, as an array of struct
 * objdump_instruction that owns their text; or NULL and an error. */
GArray *objdump_range(const char *path, uint64_t first, uint64_t last, GError **error);

#endif
