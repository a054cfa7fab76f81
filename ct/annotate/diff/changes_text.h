/* The text and Markdown formats of --diff, and the choice among the text views. */
#ifndef ANNOTATE_CHANGES_TEXT_H
#define ANNOTATE_CHANGES_TEXT_H

#include "annotate/report/report.h"

report_writer changes_write_text, changes_write_markdown;

/* The options that some view reads, and others do not. */
option_set changes_views_take(void);

/* The name of the view that the options ask for, and those of them that it would ignore. */
const char *changes_choose_view(const struct options *options, option_set *ignored, GError **error);

#endif
