/* What opens every text view: the command, the totals, and a plain statement of anything that makes the
 * figures below mean less than they seem to. */
#ifndef ANNOTATE_VIEW_HEADER_H
#define ANNOTATE_VIEW_HEADER_H

#include "annotate/views/view.h"

/* With `every_event` it lists each recorded and derived total, and otherwise only those that are shown. */
void view_header(struct view *view, bool every_event);

#endif
