/* Whether the two sides of a diff are runs of the same kind. Some differences only deserve a note. Others,
 * such as a crash, would make a gate's verdict meaningless, and so forbid it. */
#ifndef ANNOTATE_LIKENESS_H
#define ANNOTATE_LIKENESS_H

#include "annotate/report/report.h"

/* Succeeds if a gate may judge this metric. Otherwise the error says how the runs differ. */
bool likeness_allows_gate(const struct report *report, const struct metric *metric, GError **error);

/* Adds a sentence, to be freed with g_free, for each way in which the runs were made differently. */
void likeness_add_notes(GPtrArray *sentences, const struct report *report);

#endif
