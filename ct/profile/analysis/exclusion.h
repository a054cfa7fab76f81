/* --exclude, which drops a function with all that it calls. filter.c does the dropping. */
#ifndef PROFILE_EXCLUSION_H
#define PROFILE_EXCLUSION_H

#include "profile/analysis/analysis_state.h"

/* By function, whether the filter excludes it. Freed with g_free. It warns of any cost that should go but is
 * on no path of its own, and so stays. The site tree must not be filtered yet. */
bool *exclusion_find(struct analysis *analysis);

#endif
