/* A profile's timeline as reports show it: filtered, and laid out on *tracks*, within each of which the calls
 * nest. A thread has a track, and so has a coroutine. A thread's signal handlers share one, with more for
 * those that overlap. Each process has its own tracks and its own clock, however many files its parts are in.
 * Here an `input` always stands for a process, as in processes.h. */
#ifndef PROFILE_TIMELINE_H
#define PROFILE_TIMELINE_H

#include "profile/analysis/analysis.h"

struct track {
    char *name;
    uint32_t input;
    uint32_t first, end; /* its slices */
};

/* A call, a turn, a system call or a mark. */
struct slice {
    struct interval interval; /* for a mark, `name` is set and the length is 0 */
    const char *payload;
    uint32_t track;
    uint32_t depth; /* the calls around it; 0 for a turn */
    uint32_t order; /* in the file */
};

struct timeline {
    struct track *tracks;
    struct slice *slices; /* by track, then by beginning, a caller before its callees */
    uint32_t track_count, slice_count, process_count;
    uint64_t begin, end;
};

/* Applies the analysis's filter. Fails if no timeline was recorded, saying that `what` needs one, or if the
 * calls of a stack do not nest. */
struct timeline *timeline_new(struct analysis *analysis, const char *what, GError **error);
void timeline_free(struct timeline *timeline);

/* A track's name, with a file of its process if there are several. Freed with g_free. */
char *timeline_track_title(const struct timeline *timeline, const struct profile *profile,
                           const struct track *track);

#endif
