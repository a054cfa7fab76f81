/* Which files are parts of one process. A run that dumps several times, or that keeps its threads apart,
 * leaves several files, which share one clock and which the user may have named in any order. */
#ifndef PROFILE_PROCESSES_H
#define PROFILE_PROCESSES_H

#include "profile/profile.h"

/* By input, its process, which is known by the input that has its earliest part. Freed with g_free. */
uint32_t *processes_by_input(const struct profile *profile);

/* What one process recorded between two dumps, in however many files. */
struct period {
    uint32_t process;
    uint32_t number; /* of the part, from 1 */
    uint64_t begin, end;
    uint64_t cost;     /* of the first event */
    bool is_by_thread; /* its threads were written apart, so some of them may be missing */
};

/* An array of struct period, by process and then in order. Parts that state no clock are left out. */
GArray *processes_periods(const struct profile *profile);

#endif
