/* --replay: the timeline as an indented call trace. */
#ifndef ANNOTATE_REPLAY_H
#define ANNOTATE_REPLAY_H

#include "annotate/report/report.h"

report_writer replay_write;

#endif
