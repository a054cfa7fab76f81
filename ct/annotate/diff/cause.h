/* What made a diff's total grow, in a few lines: the function, its path, and the lines of the user's source.
 */
#ifndef ANNOTATE_CAUSE_H
#define ANNOTATE_CAUSE_H

#include "annotate/diff/changes.h"

/* Its texts are not escaped. */
struct cause_line {
    char *path, *place, *text; /* the text is NULL without the source */
    uint32_t number;
    const char *state; /* as line_changes_state gives it */
    struct change change;
};

/* It needs nothing of the profiles, which may be freed. */
struct cause {
    char *function, *full_name; /* whose self cost grew most */
    const char *tag;            /* as changes_tag gives it */
    char *calls;                /* "2 -> 3", or NULL if they did not change */
    struct change self;
    char *route;     /* that grew most, cut to the width; NULL without paths */
    GPtrArray *path; /* the full names of its frames, innermost first */
    GArray *lines;
    bool may_be_folder; /* none of those lines was edited, and the path of their file changed in length */
};

/* NULL if no function grew. */
struct cause *cause_find(const struct changes *changes, size_t width);
void cause_free(struct cause *cause);

#endif
