/* The page's chart of the heap's size. */
#ifndef ANNOTATE_HTML_HEAP_H
#define ANNOTATE_HTML_HEAP_H

#include "annotate/html/page.h"

/* Writes null if the heap was not recorded. */
void html_write_heap(struct page *page);

#endif
