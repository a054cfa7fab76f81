/* The page's timeline. */
#ifndef ANNOTATE_HTML_TIMELINE_H
#define ANNOTATE_HTML_TIMELINE_H

#include "annotate/html/page.h"

/* Writes null if none was recorded. */
bool html_write_timeline(struct page *page, struct analysis *analysis, GError **error);

#endif
