/* One source file, or one function's part of it: each line with its costs, and under it the calls that it
 * makes. */
#ifndef ANNOTATE_VIEW_LISTING_H
#define ANNOTATE_VIEW_LISTING_H

#include "annotate/views/view.h"

struct listing {
    const struct source *source; /* NULL if the file was not found, and the lines then have no text */
    GPtrArray *lines, *sites;    /* of struct cost_row, in order of line. The lists may be NULL */
    const struct cost_row *rest; /* the cost with no known line, or NULL. Its `inclusive` may be NULL */
};

/* `function` is the one whose lines these are, or 0 for a whole file. */
void listing_print(struct view *view, const struct listing *listing, uint32_t function);

#endif
