/* Decides which functions --hide, --only and --mine leave out.
 *
 * A pattern of --hide or --only is one of these:
 *   object:GLOB   the functions of the objects whose path or file name matches
 *   file:GLOB     those that are defined in a matching source file, or anywhere under a matching folder
 *   GLOB          the functions whose name matches; if there are none, then both of the above */
#ifndef PROFILE_SELECTION_H
#define PROFILE_SELECTION_H

#include "profile/analysis/types.h"

/* Sets `selected[function]` for each function that the pattern picks, and says whether there was any. */
bool selection_add(const struct profile *profile, const char *pattern, bool *selected);

/* By function, whether the filter hides it. Freed with g_free. NULL if the filter would keep no function. */
bool *selection_find_hidden(const struct profile *profile, const struct filter *filter, GError **error);

#endif
