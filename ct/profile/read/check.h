/* Verifies the invariants that docs/format.md lists, as far as they concern the `#ct` records. */
#ifndef PROFILE_CHECK_H
#define PROFILE_CHECK_H

#include "profile/profile.h"

/* Describes the first broken invariant, or returns NULL. The result is freed with g_free. */
char *check_invariants(const struct profile *profile);

#endif
