/* --format=html: one page that needs nothing else, for a profile or for the difference between two. */
#ifndef ANNOTATE_HTML_H
#define ANNOTATE_HTML_H

#include "annotate/report/report.h"

report_writer html_write;

/* Adds a report's data to the blocks of document.h. Its trees get this share of the room that a page has. */
bool html_add_report(GString *blocks, const char *id, struct report *report, double share, GError **error);

#endif
