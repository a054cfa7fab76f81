/* The page's line costs by function, and the source text around all the lines that it shows. */
#ifndef ANNOTATE_HTML_SOURCE_H
#define ANNOTATE_HTML_SOURCE_H

#include "annotate/html/page.h"

void html_write_lines(struct page *page, struct analysis *analysis);

/* Comes after everything that names a file or a line. */
void html_write_files(struct page *page);

#endif
