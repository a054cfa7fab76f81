/* Keeps the last few debug files open, for a program that resolves many profiles of the same objects. Opening
 * the C library's takes longer than recording a short run. */
#ifndef PROFILE_KEPT_FILES_H
#define PROFILE_KEPT_FILES_H

#include "profile/dwarf/debug_file.h"

struct kept_files *kept_files_new(guint capacity);
void kept_files_free(struct kept_files *kept);

/* Like debug_file_open, and NULL if that fails. The result lasts until the next call. */
struct debug_file *kept_files_open(struct kept_files *kept, const struct object *object,
                                   const struct debug_search *search, GError **error);

#endif
