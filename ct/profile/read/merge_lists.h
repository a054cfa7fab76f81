/* Merges what a profile lists beside its code and its costs: inputs, parts, threads, markers, notes, the
 * timeline and single calls. */
#ifndef PROFILE_MERGE_LISTS_H
#define PROFILE_MERGE_LISTS_H

#include "profile/profile.h"
#include "profile/read/id_maps.h"

/* Comes after the code and the tree of `from` have been merged. With `same_input`, `from` continues the last
 * input of `into`. */
void merge_lists(struct profile *into, const struct profile *from, const struct id_maps *maps,
                 bool same_input);

#endif
