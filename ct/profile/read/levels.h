/* The rule for merging the heap's levels (see profile/heap.h), which is to choose rather than to add.
 *
 * PeakBytes come from the dump with the highest peak. LeakBytes come from the last dump of a process, and
 * among processes from the one that ended with the most. If no process's end is there, they come from the
 * dump with the highest part number, and among several of those from the one with the most. The parts that
 * hold the threads of that one dump do add up. So before two profiles are added, the one that loses has that
 * event set to zero. */
#ifndef PROFILE_LEVELS_H
#define PROFILE_LEVELS_H

#include "profile/heap.h"
#include "profile/read/id_maps.h"

/* Where a sum has each level, so that dropping one takes no pass over all of it. All zeros at first. */
struct levels {
    GArray *cells[LEVELS];
};

/* Comes before `more` is added to `sum`. With `same_input`, the totals of their inputs are about to be added
 * too. */
void levels_choose(struct levels *levels, struct profile *sum, struct profile *more, bool same_input);

/* Comes after the costs have been added, and adds the dumps and sizes. */
void levels_merge(struct levels *levels, struct profile *sum, const struct profile *more,
                  const struct id_maps *maps);

void levels_clear(struct levels *levels);

#endif
