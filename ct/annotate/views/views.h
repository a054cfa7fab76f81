/* The text format, which is one of several views. The options choose which. */
#ifndef ANNOTATE_VIEWS_H
#define ANNOTATE_VIEWS_H

#include "annotate/views/view.h"

struct view_kind {
    const char *name;
    view_writer *write;
    option_set takes; /* the options that it reads, besides those that every view reads */
    const char *help;
};

/* The view that --view names, or else the one that the other options imply. */
const struct view_kind *views_choose(const struct options *options, GError **error);

/* The union of every view's `takes`. */
option_set views_takes(void);

/* Those of the given options that only other views read. */
option_set views_ignored(const struct view_kind *kind, const struct options *options);

report_writer views_write;
void views_print_help(FILE *out);

#endif
