/* What is known of how a profile's runs were made and how they ended. docs/format.md lists the facts.
 *
 * A fact has a name and a value. A profile of several runs has each distinct value that they had, and a file
 * from an older or another recorder may have none. */
#ifndef PROFILE_FACTS_H
#define PROFILE_FACTS_H

#include "common/format.h"
#include "profile/profile.h"

void facts_add(struct profile *profile, const char *name, const char *value);

/* Adds the facts that a part states in its standard header: the recorder, and the simulated caches. */
void facts_add_from_header(struct profile *profile);

/* The values of one fact, which belong to the profile. */
GPtrArray *facts_values(const struct profile *profile, const char *name);

/* The endings of the processes that Valgrind started or, if the profile has only their children, of those.
 * It is empty unless the profile has the last part of a run. */
GPtrArray *facts_program_endings(const struct profile *profile);

/* The endings of the other processes. */
GPtrArray *facts_child_endings(const struct profile *profile);

/* "exited with status 1" or "died of SIGABRT", to be freed with g_free. */
char *facts_describe_ending(const char *ending);

#endif
