/* A benchmark can have limits of its own, from the suite file. */
#ifndef ANNOTATE_OWN_LIMITS_H
#define ANNOTATE_OWN_LIMITS_H

#include "annotate/report/report.h"

/* The new side's own limits, and those of --fail-above that are on other events. `usual` is the event of a
 * limit that names none. The list ends with NULL, and is freed with g_free; its texts are not copies. */
char **own_limits_merge(const struct report *report, const struct metric *usual);

#endif
