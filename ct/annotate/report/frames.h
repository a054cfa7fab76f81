/* What every report must judge alike about a function: what to call it, and whose code it is. */
#ifndef ANNOTATE_FRAMES_H
#define ANNOTATE_FRAMES_H

#include "profile/profile.h"
#include "profile/analysis/tree.h"

/* A symbol is shortened unless `full`; a label never is. Not escaped, and freed with g_free. Reports ask
 * printed_names.h, which starts from this. */
char *frames_name(const struct function *function, bool full);

/* Whether its source and object are known to be the user's rather than the system's. In a Python or
 * JavaScript program, no native code is. */
bool frames_is_own(const struct profile *profile, const struct function *function);

/* Whether it is one of those that run before a program's or a thread's first function. */
bool frames_is_start_up(const struct profile *profile, const struct function *function);

/* By node, whether it is such a function or library code that was inlined into one. Freed with g_free. */
bool *frames_find_start_up(const struct profile *profile, const struct tree *tree);

/* A *point of interest* is a frame that the focus names. Without a focus it is one of the user's, and where
 * there are none of those, `main`. */
enum lead {
    LEAD_NONE,
    LEAD_ABOVE, /* it has a point of interest below it, and none above */
    LEAD_FIRST, /* it is the outermost point of interest on its path */
    LEAD_BELOW
};

/* By node, its enum lead. `focus` may be NULL. Freed with g_free. */
uint8_t *frames_find_leads(const struct profile *profile, const struct tree *tree, char *const *focus);

/* Adds to an error the few function names that come nearest to the pattern, if any is near. */
void frames_suggest(const struct profile *profile, const char *pattern, GError **error);

#endif
