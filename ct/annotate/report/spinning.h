/* An idle OpenMP thread spins before it sleeps. Under Valgrind, which runs one thread at a time, it spins for
 * as long as it is allowed to, and that can be most of a run. */
#ifndef ANNOTATE_SPINNING_H
#define ANNOTATE_SPINNING_H

#include "profile/profile.h"

/* An estimate of the instructions spent so. */
uint64_t spinning_in_openmp(const struct profile *profile);

#endif
