/* Says which functions of two profiles are the same, though the program may have been rebuilt, renamed or
 * moved, or recorded by another tool. */
#ifndef PROFILE_MATCHING_H
#define PROFILE_MATCHING_H

#include "profile/compare/diff.h"

/* Fills the diff's `matches`, `match_end` and `examples`. */
void matching_number_functions(struct diff *diff);

#endif
