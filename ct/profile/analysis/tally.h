/* The tables of a profile that has paths. */
#ifndef PROFILE_TALLY_H
#define PROFILE_TALLY_H

#include "profile/analysis/sums.h"

/* Adds the costs of the site tree to empty sums. The sums of objects or files need the table of functions. */
void tally_sum(struct analysis *analysis, struct sums *sums);

#endif
