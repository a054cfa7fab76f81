/* The page's plain statement of what its figures lack. The foot of the page shows the first note, so the
 * gravest are added first. */
#ifndef ANNOTATE_HTML_NOTES_H
#define ANNOTATE_HTML_NOTES_H

#include "annotate/html/page.h"

/* The filter, the caveats of the recording, and the warnings of loading. */
void html_note_profiles(struct page *page, const struct report *report);

/* What the tables have and the charts do not: some inlined cost, and the timeline's short calls. */
void html_note_charts(struct page *page, const struct report *report);

#endif
