/* Reads a Callgrind-format file part by part. */
#ifndef PROFILE_READER_H
#define PROFILE_READER_H

#include "profile/dwarf/debug_search.h"

struct load_options {
    uint32_t part;                 /* keep only the parts with this number; 0 keeps all */
    uint32_t thread;               /* likewise for files without a tree, whose threads are whole parts */
    bool inlines;                  /* look up inlined frames in the binaries */
    struct debug_search search;    /* for their debug files */
    struct kept_files *kept_files; /* to share open debug files among loads, or NULL */
    bool check;                    /* verify each part's invariants; a broken one is an error */
    /* In files without a tree, add up each line's instructions at once. They are most of such a file. */
    bool without_addresses;
    bool for_writing; /* find the profile's `body_extras` */
    /* If set, called now and then with the share of the file that has been read, and with 1 at its end. */
    void (*progress)(const char *path, double share);
};

struct reader;

/* The path `-` is standard input. A failure to open the file shows in the first reader_next_part. */
struct reader *reader_open(const char *path, const struct load_options *options);
void reader_close(struct reader *reader);

/* The next part, as a profile with one part row, and with one input row unless it is a merged file that lists
 * its own. Returns NULL at the end of the file, and also on an error, which it sets. */
struct profile *reader_next_part(struct reader *reader, GError **error);

#endif
