/* Says which functions of two profiles are the same, though the program may have been rebuilt, renamed or
 * moved, or recorded by another tool. */
#ifndef PROFILE_MATCHING_H
#define PROFILE_MATCHING_H

#include "profile/profile.h"

enum diff_side { DIFF_OLD, DIFF_NEW, DIFF_SIDES };

/* One of the functions that have a match number: a real one before an inlined one, then new before old. */
struct diff_example {
    const struct profile *profile;
    uint32_t function;
};

/* Gives each function a *match number*, from 1, that is the same on both sides. It makes `matches`, by side
 * and function, and `examples`, by match number, which are freed with g_free. Returns one past the last
 * number. */
uint32_t matching_number_functions(const struct profile *old, const struct profile *new,
                                   uint32_t *matches[DIFF_SIDES], struct diff_example **examples);

#endif
