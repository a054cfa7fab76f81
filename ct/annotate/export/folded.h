/* --format=folded. */
#ifndef ANNOTATE_FOLDED_H
#define ANNOTATE_FOLDED_H

#include "annotate/report/report.h"

report_writer folded_write;

#endif
