/* --format=ctrace. */
#ifndef ANNOTATE_MERGED_H
#define ANNOTATE_MERGED_H

#include "annotate/report/report.h"

report_writer merged_write;

#endif
