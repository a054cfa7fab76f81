/* What makes a profile's figures mean less than they seem to, worded once for the text views, the diff and
 * the page. The sentences hold none of the user's text, so they need no escaping. */
#ifndef ANNOTATE_CAVEATS_H
#define ANNOTATE_CAVEATS_H

#include "annotate/report/report.h"

/* Appends sentences about the recording, to be freed with g_free. Each starts with `lead`, or with a capital
 * if that is empty. Shares are of `metric`. */
void caveats_add(GPtrArray *sentences, const char *lead, const struct report *report,
                 const struct metric *metric);

/* The tables have every inlined function's cost, but the trees have it only where a context had counters of
 * its own. Returns the difference. */
uint64_t caveats_cold_inlined_cost(struct analysis *analysis, const struct metric *metric);

/* A sentence if the filter leaves 1% or more of what it keeps without a line, or else NULL. Freed with
 * g_free. */
char *caveats_without_lines(const struct analysis *analysis, const struct metric *metric);

/* What a timeline with this threshold leaves out. Freed with g_free. */
char *caveats_timeline(uint64_t threshold);

#endif
