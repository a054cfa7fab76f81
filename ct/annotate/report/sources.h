/* Finds the source files that a profile names, and loads each once. */
#ifndef ANNOTATE_SOURCES_H
#define ANNOTATE_SOURCES_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "profile/profile.h"

struct source {
    char *path;       /* where it was found */
    int64_t modified; /* in seconds */
    char *text;
    uint32_t line_count;
    GArray *starts; /* the offset in `text` of each line, and of the end */
};

struct sources;

/* `folders` is the NULL-terminated list of -I folders, or NULL. It must outlive the result. */
struct sources *sources_new(char *const *folders);

/* Names a folder, or NULL, that is searched before all else. It is known to hold the versions that were
 * profiled, whatever their times. */
void sources_prefer(struct sources *sources, const char *folder);

void sources_free(struct sources *sources);

/* Tries the path as it is, then under each folder with ever fewer of its leading components. Returns NULL
 * unless it finds a readable regular file of at most 256 MB. The result belongs to `sources`. */
const struct source *sources_find(struct sources *sources, const char *path);

/* The raw bytes of a line, counted from 1, without its line ending; NULL if the file has no such line. */
const char *source_line(const struct source *source, uint32_t line, size_t *length);

/* The digests of its lines (profile/digests.h), to be freed with g_free. */
char *source_digests(const struct source *source);

/* Whether the file changed after the profile was written. */
bool source_is_newer(const struct source *source, const struct profile *profile);

/* Whether the path belongs to a compiler, the system or a package manager rather than to the user. */
bool sources_is_system(const char *path);

/* Whether the path is named like a shared library: libc.so.6, but not main.sock or my.software/main. */
bool sources_is_library(const char *path);

#endif
