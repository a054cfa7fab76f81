/* What one report calls each source file or object. That is its base name, unless the report also shows
 * another with that base name: then each gets as many of its folders as tell it apart, as `vec/mod.rs` and
 * `slice/mod.rs` do.
 *
 * As with printed_names.h, a report asks for every path, settles them, and then asks again. */
#ifndef ANNOTATE_PRINTED_PATHS_H
#define ANNOTATE_PRINTED_PATHS_H

#include <stdbool.h>

struct printed_paths;

struct printed_paths *printed_paths_new(void);
void printed_paths_free(struct printed_paths *paths);

/* `path` must outlive `paths`, and the result lives as long as that. It is not escaped. */
const char *printed_path(struct printed_paths *paths, const char *path);

/* Tells apart the paths that have been asked for, and returns whether any needs a folder. */
bool printed_paths_settle(struct printed_paths *paths);

#endif
