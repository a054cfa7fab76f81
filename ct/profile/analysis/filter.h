/* --focus, --hide, --depth and --thread. */
#ifndef PROFILE_FILTER_H
#define PROFILE_FILTER_H

#include "profile/analysis/analysis_state.h"

bool filter_matches(const struct filter *filter, char *const *patterns, const char *name);

/* Applies the analysis's filter to all that expand_contexts made. */
bool filter_sites(struct analysis *analysis, GError **error);

#endif
