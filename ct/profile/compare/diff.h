/* Lines up two analyses, whose programs may have been rebuilt, renamed or moved. Arrays of two are indexed by
 * enum diff_side. */
#ifndef PROFILE_DIFF_H
#define PROFILE_DIFF_H

#include "profile/analysis/analysis.h"
#include "profile/compare/matching.h"

/* A function or a call path, on both sides. Its costs are read with diff_self and diff_inclusive. */
struct diff_row {
    uint32_t parent; /* of a path: the path that is one frame shorter, or 0 */
    uint32_t match;  /* the number of its (last) function */
    uint32_t flags;  /* of a path: those of its nodes, on either side */
    uint64_t calls[DIFF_SIDES];
    uint64_t costs[];
};

struct diff {
    struct analysis *sides[DIFF_SIDES];
    uint32_t event_count;
    uint32_t *matches[DIFF_SIDES]; /* by function: a number from 1 that is the same on both sides */
    uint32_t match_end;
    struct diff_example *examples; /* by match number */
    struct rows functions, paths;  /* of struct diff_row */
};

/* Matches the functions. Fails if the events differ or a side has no cost. */
struct diff *diff_new(struct analysis *old, struct analysis *new, GError **error);
void diff_free(struct diff *diff);

/* A row per match number, which is its id. */
const struct rows *diff_functions(struct diff *diff);

/* A row per path of real frames, parents first; NULL unless both sides have paths. Inlined frames are left
 * out because a path has them only where the recorder counted its lines, which differs from run to run. */
const struct rows *diff_paths(struct diff *diff);

/* The same for any two analyses with paths of the diff's profiles, such as those of one thread. It
 * initialises `paths`. If `new_paths` is not NULL, it receives the path that holds each node of the new site
 * tree. */
void diff_join(const struct diff *diff, struct analysis *old, struct analysis *new, struct rows *paths,
               uint32_t *new_paths);

static inline uint64_t *diff_self(const struct diff *diff, struct diff_row *row, enum diff_side side)
{
    return row->costs + side * diff->event_count;
}

static inline uint64_t *diff_inclusive(const struct diff *diff, struct diff_row *row, enum diff_side side)
{
    return row->costs + (DIFF_SIDES + side) * diff->event_count;
}

#endif
