/* Finds the inlined frames of a profile's instructions and call sites in the DWARF of its objects. */
#ifndef PROFILE_INLINES_H
#define PROFILE_INLINES_H

#include "profile/dwarf/kept_files.h"

/* Resolves each object that is not yet resolved. One that is missing or rebuilt gets a warning, and keeps its
 * real frames and recorded lines. The search's warnings go into the profile. It changes
 * the keys that merging looks up, so it comes after all merging. `kept` may be NULL. */
void inlines_resolve(struct profile *profile, struct debug_search search, struct kept_files *kept);

#endif
