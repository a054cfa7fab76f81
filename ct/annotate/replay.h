/* --replay: the timeline as an indented call trace. */
#ifndef ANNOTATE_REPLAY_H
#define ANNOTATE_REPLAY_H

#include "annotate/report.h"

report_writer replay_write;

/* Says what a timeline with this threshold leaves out. Freed with g_free. */
char *replay_describe_threshold(uint64_t threshold);

#endif
