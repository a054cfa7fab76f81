/* --format=json. */
#ifndef ANNOTATE_JSON_H
#define ANNOTATE_JSON_H

#include "annotate/report/report.h"

report_writer json_write;

#endif
