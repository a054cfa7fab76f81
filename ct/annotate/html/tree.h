/* The page's call tree, cut down to its costliest paths, and the line costs of the costliest of those. */
#ifndef ANNOTATE_HTML_TREE_H
#define ANNOTATE_HTML_TREE_H

#include "annotate/html/page.h"

/* Writes a scope's `tree` and `lines`, in this share of the room that the page has for trees.
 * There is an analysis for each side. Adds a note if paths were left out, naming the scope unless that is
 * NULL. */
void html_write_tree(struct page *page, struct analysis *const *analyses, double share, const char *scope);

#endif
