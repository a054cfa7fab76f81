/* Files and folders, where GLib has no single call. */
#ifndef BENCH_FILES_H
#define BENCH_FILES_H

#include <glib.h>
#include <stdbool.h>

/* The paths of what a folder holds, in order. It is empty if the folder cannot be read. */
GPtrArray *files_list(const char *folder);

/* Removes a file, or a folder with all in it. It follows no link. */
void files_remove(const char *path);

/* These make the folders that lead to their target. A link is copied as a link. */
bool files_make_folder(const char *path, GError **error);
bool files_copy(const char *from, const char *to, GError **error);

/* A file of the installation that is in the same folder as this program. */
char *files_beside_program(const char *name);

#endif
