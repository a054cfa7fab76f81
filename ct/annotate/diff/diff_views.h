/* The text views of a diff, beyond its summary. Each is a row of the table in changes_text.c, which prints
 * the title and the totals before it and the verdicts after. A view checks its options before it prints. */
#ifndef ANNOTATE_DIFF_VIEWS_H
#define ANNOTATE_DIFF_VIEWS_H

#include "annotate/diff/changes.h"
#include "annotate/text/terminal.h"

typedef void diff_view(const struct changes *changes, struct terminal *terminal);

diff_view diff_view_lines, diff_view_source;                          /* changed_lines.c */
diff_view diff_view_callers, diff_view_top_down, diff_view_bottom_up; /* changed_calls.c */

/* These fail if --source, or --function, matches nothing on either side. */
bool diff_view_check_source(const struct changes *changes, GError **error);
bool diff_view_check_callers(const struct changes *changes, GError **error);

/* Fails without call paths, or if --threshold is no percentage. */
bool diff_view_check_tree(const struct changes *changes, GError **error);

#endif
