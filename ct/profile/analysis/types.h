/* The types of analysis.h, apart from its functions, for the files that compute an analysis. */
#ifndef PROFILE_ANALYSIS_TYPES_H
#define PROFILE_ANALYSIS_TYPES_H

#include "profile/analysis/tree.h"
#include "profile/profile.h"

/* The lists are of patterns for names_match. They end with NULL, or are NULL, and must outlive the analysis.
 */
struct filter {
    char **focus; /* keep the stacks that hold a matching frame, from their roots on */
    char **hide;  /* drop matching frames; their self cost goes to the caller */
    char **only;  /* drop all other frames in the same way; selection.h has the patterns of these two */
    /* Keep the frames for which it holds, along with those of `only`. NULL for no such filter. */
    bool (*is_mine)(const struct profile *profile, const struct function *function);
    char **exclude;   /* drop matching frames with their cost and all that they call */
    uint32_t depth;   /* keep this many levels, from the focus if any; deeper cost goes to the last. 0: all */
    uint32_t thread;  /* keep this thread's stacks. 0: all. Parts are chosen when loading */
    bool real_frames; /* leave out inlined frames, as --inlines=no does */
};

/* A row of a table. Which fields are set depends on the table. */
struct cost_row {
    uint32_t id;         /* a function, object, file or thread number; a pair's or site's callee */
    uint32_t caller;     /* pairs and sites */
    uint32_t file, line; /* lines, sites and addresses */
    uint64_t offset;     /* addresses */
    uint64_t calls;      /* entries; for a line or an address, the calls made there */
    uint64_t *self, *inclusive;
    bool in_cycle;  /* without paths: the inclusive cost is an upper bound */
    bool is_shared; /* lines: other functions than `id` have code there too */
};

/* Rows in no particular order. None is all zero. */
struct cost_table {
    struct cost_row *rows;
    uint32_t count;
    uint64_t *storage;
};

void cost_table_free(struct cost_table *table);

struct analysis {
    struct profile *profile;
    struct filter filter;
    uint64_t totals[PROFILE_MAX_EVENTS]; /* of what the filter keeps */
    /* The part of the totals that is in no line or inlined frame only because of the filter: it was counted
     * together with contexts that the filter drops, or that were folded. */
    uint64_t without_lines[PROFILE_MAX_EVENTS];
    struct analysis_state *state;
};

/* A piece of a site-tree node's self cost whose line is known. Pieces add up, and may leave a rest. */
struct spot {
    uint32_t node, position, event;
    uint64_t cost;
};

#endif
