/* Tells apart functions that have the same short name, by putting back only the parts in which their whole
 * names differ: `run<4>` and `run<6>`, `add(int)` and `add(long)`, `<Id as Debug>::fmt` and
 * `<Id as Display>::fmt`. Of a long part it keeps the words that differ, as in `std::sort<...Order...>`. */
#ifndef ANNOTATE_DISTINGUISH_H
#define ANNOTATE_DISTINGUISH_H

#include <stddef.h>

/* Takes distinct whole names, and returns as many distinct names to print, in the same order. The result is
 * freed with g_strfreev. */
char **distinguish(const char *const *names, size_t count);

#endif
