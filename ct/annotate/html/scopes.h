/* The page's tables and trees. A *scope* is the whole profile or one thread of it. */
#ifndef ANNOTATE_HTML_SCOPES_H
#define ANNOTATE_HTML_SCOPES_H

#include "annotate/html/page.h"

/* Writes `scopes`, in this share of the room that a page has for trees. There is an analysis for each side.
 * `subject` is what notes call the code that those keep, or NULL if that is all the page's code. */
void html_write_scopes(struct page *page, struct analysis *const *analyses, double share,
                       const char *subject);

#endif
