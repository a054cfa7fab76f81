/* Adds up profiles. What several have is summed, so memory grows only with what is new. */
#ifndef PROFILE_MERGE_H
#define PROFILE_MERGE_H

#include "profile/profile.h"

struct merger *merger_new(void);

/* Takes `more`. With `same_file` it continues the input so far, unless either is a merged profile and so
 * lists inputs of its own. Fails unless it has the same events as the others, and has paths if they do. */
bool merger_add(struct merger *merger, struct profile *more, bool same_file, GError **error);

/* Frees the merger and returns the sum, or NULL if nothing was added. */
struct profile *merger_finish(struct merger *merger);

#endif
