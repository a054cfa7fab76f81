/* --focus, --exclude, --hide, --only, --mine, --depth and --thread. */
#ifndef PROFILE_FILTER_H
#define PROFILE_FILTER_H

#include "profile/analysis/analysis_state.h"

/* Applies the analysis's filter to all that expand_contexts made. */
bool filter_sites(struct analysis *analysis, GError **error);

#endif
