/* --format=pprof: a gzipped profile.proto message, with a sample for each path and line. */
#ifndef ANNOTATE_PPROF_H
#define ANNOTATE_PPROF_H

#include "annotate/report/report.h"

report_writer pprof_write;

#endif
