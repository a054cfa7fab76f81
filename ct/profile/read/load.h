/* Reads Callgrind-format files, plain or gzipped, and adds them up into one profile. */
#ifndef PROFILE_LOAD_H
#define PROFILE_LOAD_H

#include "profile/read/reader.h"

/* `paths` ends with NULL. Only one input is in memory at a time, beside the result. An error names the file,
 * the line and the cause. */
struct profile *profile_load(char *const *paths, const struct load_options *options, GError **error);

/* The newest ctrace.out*, callgrind.out* or cachegrind.out* in the current folder. `count` receives how many
 * there are. */
char *profile_find_newest(uint32_t *count, GError **error);

#endif
