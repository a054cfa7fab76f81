/* The tables of a profile that has no paths. */
#ifndef PROFILE_FLAT_H
#define PROFILE_FLAT_H

#include "profile/analysis/sums.h"

/* Adds the profile's costs to empty sums. The sums of calls or lines need the table of functions. */
void flat_sum(struct analysis *analysis, struct sums *sums);

#endif
