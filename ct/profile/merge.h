/* Adds one profile to another. What both have is summed, so memory grows only with what is new. */
#ifndef PROFILE_MERGE_H
#define PROFILE_MERGE_H

#include "profile/profile.h"

/* With `same_input`, `from` is a further part of the last input of `into`. Fails, changing nothing, unless
 * both have the same events, and both or neither have paths. */
bool merge_profile(struct profile *into, const struct profile *from, bool same_input, GError **error);

/* Gives a profile of one input the spread of that input, which merging then combines with the others. Does
 * nothing if it has a spread. */
void merge_measure_spread(struct profile *profile);

#endif
