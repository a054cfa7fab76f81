/* Turns the recorded contexts into the site tree. */
#ifndef PROFILE_EXPAND_H
#define PROFILE_EXPAND_H

#include "profile/analysis/analysis_state.h"

/* Makes the unfiltered site tree, with its spots, shared costs and sharers. */
void expand_contexts(struct analysis *analysis);

#endif
