/* Reads Callgrind-format files, plain or gzipped, and adds them up into one profile. */
#ifndef PROFILE_LOAD_H
#define PROFILE_LOAD_H

#include "profile/profile.h"

struct load_options {
    uint32_t part;              /* keep only the parts with this number; 0 keeps all */
    uint32_t thread;            /* likewise for files without a tree, whose threads are whole parts */
    bool inlines;               /* look up inlined frames in the binaries */
    char *const *debug_folders; /* further places for debug files; ends with NULL, or is NULL */
    bool check;                 /* verify each part's invariants; a broken one is an error */
    /* In files without a tree, add up each line's instructions at once. They are most of such a file. */
    bool without_addresses;
    /* If set, called now and then with the share of the file that has been read, and with 1 at its end. */
    void (*progress)(const char *path, double share);
};

/* `paths` ends with NULL. Only one input is in memory at a time, beside the result. An error names the file,
 * the line and the cause. */
struct profile *profile_load(char *const *paths, const struct load_options *options, GError **error);

/* The newest ctrace.out*, callgrind.out* or cachegrind.out* in the current folder. `count` receives how many
 * there are. */
char *profile_find_newest(uint32_t *count, GError **error);

#endif
