/* How much of its run a profile holds. A run that dumps several times writes numbered parts, and the user may
 * have named only some of them. */
#ifndef ANNOTATE_COVERAGE_H
#define ANNOTATE_COVERAGE_H

#include "profile/profile.h"

/* Whether it has the last part of a run, as far as its parts say why they were written. */
bool coverage_has_end(const struct profile *profile);

/* "one part (part 3)" or "4 parts (from 2 to 5)" if others are missing, to be freed with g_free; else NULL.
 */
char *coverage_parts(const struct profile *profile);

#endif
