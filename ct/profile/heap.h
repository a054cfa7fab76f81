/* What a profile knows of the heap, beyond its events.
 *
 * PeakBytes and LeakBytes are *levels*: each is what was live at one moment of one process. They add up over
 * call paths and threads, but never over dumps or processes. A profile made of several dumps therefore has
 * each level from just one of them, which read/levels.h chooses. */
#ifndef PROFILE_HEAP_H
#define PROFILE_HEAP_H

#include "profile/profile.h"

enum level { LEVEL_PEAK, LEVEL_LEAK, LEVELS };

/* Whether the event of this name is a level. */
bool heap_is_level(const char *event);

/* The index of a level's event, or -1. */
int heap_level_event(const struct profile *profile, enum level level);

/* The flag of the dump that a level is from. */
static inline uint32_t heap_level_flag(enum level level)
{
    return level == LEVEL_PEAK ? HEAP_GIVES_PEAK : HEAP_GIVES_LEAK;
}

/* The id of that dump. It is 0 if the heap was not recorded. */
uint32_t heap_level_dump(const struct profile *profile, enum level level);

/* Whether the dumps are of more than one process. */
bool heap_has_several_processes(const struct profile *profile);

static inline struct heap_dump *heap_dump(const struct profile *profile, uint32_t id)
{
    return rows_at(&profile->heap_dumps, id);
}

/* The sizes of the process that had the peak, in order, as an array of struct heap_size. The clock starts
 * again at an exec; here it runs on, and `peak_clock` is given in the same way. */
GArray *heap_history(const struct profile *profile, uint64_t *peak_clock);

#endif
