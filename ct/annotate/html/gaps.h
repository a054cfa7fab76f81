/* The notes on what ran but is not in the profile. */
#ifndef ANNOTATE_HTML_GAPS_H
#define ANNOTATE_HTML_GAPS_H

#include "annotate/html/page.h"

/* Each note starts with `lead`. */
void html_note_gaps(struct page *page, const struct profile *profile, const char *lead);

#endif
