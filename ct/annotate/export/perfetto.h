/* --format=perfetto: the timeline in the Trace Event format, which Perfetto and chrome://tracing open. */
#ifndef ANNOTATE_PERFETTO_H
#define ANNOTATE_PERFETTO_H

#include "annotate/report/report.h"

report_writer perfetto_write;

#endif
