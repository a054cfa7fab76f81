/* --format=html: one page that needs nothing else, for a profile or for the difference between two. */
#ifndef ANNOTATE_HTML_H
#define ANNOTATE_HTML_H

#include "annotate/report/report.h"

report_writer html_write;

#endif
