/* Ranges of object offsets, each of which belongs to a numbered owner. They may overlap, as when several
 * units describe one inline function, and then the owner with the lowest number has the offset. */
#ifndef PROFILE_RANGES_H
#define PROFILE_RANGES_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Linkers move the ranges of the code that they discard to 0 or 1. */
#define RANGES_LOWEST_OFFSET 2

/* Freed with g_array_unref. */
GArray *ranges_new(void);
/* Leaves out a range that is empty or discarded, and returns whether it added this one. */
bool ranges_add(GArray *ranges, uint64_t start, uint64_t end, guint owner);
/* Comes after the last ranges_add, and before any ranges_find. */
void ranges_sort(GArray *ranges);
bool ranges_find(const GArray *ranges, uint64_t offset, guint *owner);

#endif
