/* What to do about code that has no source lines. The user's own needs -g, and the system's needs its debug
 * package. Each result is one or two sentences, or NULL if nothing would help. It holds the user's text, and
 * is freed with g_free. */
#ifndef ANNOTATE_ADVICE_H
#define ANNOTATE_ADVICE_H

#include "profile/analysis/analysis.h"
#include "profile/analysis/metric.h"

char *advice_for_function(const struct profile *profile, uint32_t function);

/* For the object that has the most cost in functions without lines, if that is more than `least`. */
char *advice_for_costliest(struct analysis *analysis, const struct metric *metric, uint64_t least);

#endif
