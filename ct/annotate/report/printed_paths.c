/* Counts the files that end in each tail, such as `mod.rs`, `vec/mod.rs` and `src/vec/mod.rs`. A path is then
 * printed as its shortest tail that only one file has. */
#include "annotate/report/printed_paths.h"

#include <glib.h>
#include <string.h>

#include "profile/paths.h"

struct printed_paths {
    GHashTable *printed; /* by the path as it was given */
    GStringChunk *texts;
};

struct printed_paths *printed_paths_new(void)
{
    struct printed_paths *paths = g_new(struct printed_paths, 1);
    *paths = (struct printed_paths){g_hash_table_new(g_str_hash, g_str_equal), g_string_chunk_new(1 << 12)};
    return paths;
}

void printed_paths_free(struct printed_paths *paths)
{
    g_hash_table_unref(paths->printed);
    g_string_chunk_free(paths->texts);
    g_free(paths);
}

const char *printed_path(struct printed_paths *paths, const char *path)
{
    const char *printed = g_hash_table_lookup(paths->printed, path);
    if (!printed)
        g_hash_table_insert(paths->printed, (char *)path, (char *)(printed = paths_base_name(path)));
    return printed;
}

/* Compilers spell one file in several ways, such as `lib/../util.h` and `./util.h`. Equal results have one
 * address. */
static char *plain_spelling(struct printed_paths *paths, const char *path)
{
    g_autofree char *with_slashes = paths_with_slashes(path),
                    *whole = g_canonicalize_filename(with_slashes, "/");
    return g_string_chunk_insert_const(paths->texts, whole + (*with_slashes != '/'));
}

/* The tail that is one component longer, or NULL if `tail` is all of the path. */
static char *longer_tail(char *path, char *tail)
{
    if (tail == path)
        return NULL;
    for (tail--; tail > path && tail[-1] != '/';)
        tail--;
    return tail;
}

bool printed_paths_settle(struct printed_paths *paths)
{
    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) shared = g_hash_table_new(g_str_hash, g_str_equal); /* by tail: whether it is */
    GHashTableIter each;
    void *path;
    for (g_hash_table_iter_init(&each, paths->printed); g_hash_table_iter_next(&each, &path, NULL);) {
        char *file = plain_spelling(paths, path);
        if (g_hash_table_add(files, file))
            for (char *tail = strchr(file, '\0'); (tail = longer_tail(file, tail));)
                g_hash_table_insert(shared, tail, GINT_TO_POINTER(g_hash_table_contains(shared, tail)));
    }
    bool has_folders = false;
    for (g_hash_table_iter_init(&each, paths->printed); g_hash_table_iter_next(&each, &path, NULL);) {
        char *file = plain_spelling(paths, path), *name = longer_tail(file, strchr(file, '\0')), *tail = name;
        while (tail && tail > file && g_hash_table_lookup(shared, tail))
            tail = longer_tail(file, tail);
        if (tail != name)
            g_hash_table_iter_replace(&each, tail);
        has_folders |= tail != name;
    }
    return has_folders;
}
