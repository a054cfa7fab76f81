#include "bench/destination.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "bench/files.h"
#include "bench/messages.h"
#include "profile/suite/suite.h"

static bool has_index(const char *folder)
{
    g_autoptr(GPtrArray) paths = files_list(folder);
    for (guint i = 0; i < paths->len; i++)
        if (suite_is_index_name(strrchr(paths->pdata[i], '/') + 1))
            return true;
    return false;
}

/* Adds the paths of the files that a result is made of. */
static void list_own_files(const char *folder, GHashTable *own)
{
    g_autoptr(Suite) suite = has_index(folder) ? suite_read((char *[]){(char *)folder, NULL}, NULL) : NULL;
    if (!suite)
        return;
    g_autoptr(GPtrArray) paths = files_list(folder);
    for (guint i = 0; i < paths->len; i++)
        if (suite_is_index_name(strrchr(paths->pdata[i], '/') + 1))
            g_hash_table_add(own, g_strdup(paths->pdata[i]));
    for (guint i = 0; i < suite->entries->len; i++) {
        const struct suite_entry *entry = suite->entries->pdata[i];
        g_hash_table_add(own, g_build_filename(folder, entry->profile, NULL));
    }
    for (guint i = 0; i < suite->sources->len; i++)
        g_hash_table_add(own, g_build_filename(folder, SUITE_SOURCES, suite->sources->pdata[i], NULL));
    g_autofree char *base = g_build_filename(folder, SUITE_BASE, NULL);
    if (!g_file_test(base, G_FILE_TEST_IS_SYMLINK))
        list_own_files(base, own);
}

/* The first thing under the folder that is neither a result's file nor a folder of such files, or NULL. */
static char *find_foreign(const char *folder, GHashTable *own)
{
    g_autoptr(GPtrArray) paths = files_list(folder);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        struct stat status;
        if (lstat(path, &status) != 0 || !S_ISDIR(status.st_mode)) {
            if (!g_hash_table_contains(own, path))
                return g_strdup(path);
            continue;
        }
        g_autoptr(GPtrArray) inner = files_list(path);
        char *foreign = inner->len ? find_foreign(path, own) : g_strdup(path);
        if (foreign)
            return foreign;
    }
    return NULL;
}

static bool may_replace(const struct destination *destination, GError **error)
{
    struct stat status, here;
    if (lstat(destination->path, &status) != 0)
        return true;
    if (!S_ISDIR(status.st_mode))
        return messages_fail(error, "%s is not a folder", destination->name);
    if (stat(".", &here) == 0 && here.st_dev == status.st_dev && here.st_ino == status.st_ino)
        return messages_fail(error,
                             "-o cannot be the current folder, since the folder is replaced as a whole");
    g_autoptr(GDir) readable = g_dir_open(destination->path, 0, error);
    g_autoptr(GHashTable) own = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    list_own_files(destination->path, own);
    g_autofree char *foreign = find_foreign(destination->path, own);
    return readable &&
           (!foreign || messages_fail(error, "will not replace %s: %s in it is no part of an earlier result",
                                      destination->name, foreign + strlen(destination->path) + 1));
}

bool destination_open(struct destination *destination, const char *name, GError **error)
{
    *destination = (struct destination){.name = name, .path = name ? realpath(name, NULL) : NULL};
    if (name && !destination->path)
        destination->path = g_canonicalize_filename(name, NULL);
    g_autofree char *parent =
        name ? g_path_get_dirname(destination->path) : g_canonicalize_filename(g_get_tmp_dir(), NULL);
    if (name && !(may_replace(destination, error) && files_make_folder(parent, error)))
        return false;
    g_autofree char *holder = g_build_filename(parent, ".ctrace_bench-XXXXXX", NULL);
    if (!g_mkdtemp(holder))
        return messages_fail(error, "cannot write in %s: %s", parent, g_strerror(errno));
    destination->holder = g_steal_pointer(&holder);
    destination->staging = g_build_filename(destination->holder, "new", NULL);
    return files_make_folder(destination->staging, error);
}

const char *destination_commit(struct destination *destination, GError **error)
{
    if (!destination->name)
        return destination->staging;
    /* The benchmarks themselves may have written there meanwhile. */
    g_autofree char *earlier = g_build_filename(destination->holder, "earlier", NULL);
    if (may_replace(destination, error)) {
        if ((rename(destination->path, earlier) == 0 || errno == ENOENT) &&
            rename(destination->staging, destination->path) == 0)
            return destination->name;
        messages_fail(error, "cannot replace %s: %s", destination->name, g_strerror(errno));
        rename(earlier, destination->path);
    }
    messages_warn("the results stay in %s", destination->staging);
    g_clear_pointer(&destination->holder, g_free);
    return NULL;
}

void destination_close(struct destination *destination)
{
    if (destination->holder)
        files_remove(destination->holder);
    g_free(destination->holder);
    g_free(destination->staging);
    g_free(destination->path);
}
