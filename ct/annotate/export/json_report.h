/* --format=json. */
#ifndef ANNOTATE_JSON_REPORT_H
#define ANNOTATE_JSON_REPORT_H

#include "annotate/report/report.h"

report_writer json_report_write;

#endif
