/* What a saved profile remembers of a source file: a short hash of each line, called its *digest*.
 *
 * A file is usually edited in place between the two runs of a diff. The digests then still tell where each
 * old line went, although the profile holds none of the old text. */
#ifndef PROFILE_DIGESTS_H
#define PROFILE_DIGESTS_H

#include "profile/profile.h"

/* A file's digests are one text, with this many hexadecimal digits for each line. */
enum { DIGEST_LENGTH = 8 };

/* Appends the digest of a line. The spaces at its ends do not count. */
void digests_append(GString *digests, const char *line, size_t length);

/* If the profile has other digests for that path, its inputs ran different versions, and it keeps neither. */
void digests_add(struct profile *profile, const char *path, const char *digests);

/* The digests of a file, or NULL. */
const char *digests_find(struct profile *profile, const char *path);

/* One text for each line. */
GPtrArray *digests_split(const char *digests);

#endif
