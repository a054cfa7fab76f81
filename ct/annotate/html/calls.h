/* The page's single calls: what --trace-calls found. */
#ifndef ANNOTATE_HTML_CALLS_H
#define ANNOTATE_HTML_CALLS_H

#include "annotate/html/page.h"

/* Writes a scope's `traced`. In a diff, the analysis is the new side's. */
void html_write_traced(struct page *page, struct analysis *analysis);

#endif
