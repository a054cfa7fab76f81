#include "bench/files.h"

#include <errno.h>
#include <gio/gio.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "bench/messages.h"

static gint compare_paths(gconstpointer left, gconstpointer right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

GPtrArray *files_list(const char *folder)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));)
        g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(paths, compare_paths);
    return paths;
}

void files_remove(const char *path)
{
    struct stat status;
    if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        /* Some build systems leave their folders read-only. */
        chmod(path, S_IRWXU);
        g_autoptr(GPtrArray) inner = files_list(path);
        for (guint i = 0; i < inner->len; i++)
            files_remove(inner->pdata[i]);
    }
    remove(path);
}

bool files_make_folder(const char *path, GError **error)
{
    return g_mkdir_with_parents(path, ACCESSPERMS) == 0 ||
           messages_fail(error, "cannot make the folder %s: %s", path, g_strerror(errno));
}

bool files_copy(const char *from, const char *to, GError **error)
{
    /* The default file system would load modules and start threads, neither of which suits fork. */
    GVfs *local = g_vfs_get_local();
    g_autoptr(GFile) source = g_vfs_get_file_for_path(local, from),
                     target = g_vfs_get_file_for_path(local, to);
    g_autofree char *folder = g_path_get_dirname(to);
    return files_make_folder(folder, error) &&
           g_file_copy(source, target, G_FILE_COPY_NOFOLLOW_SYMLINKS | G_FILE_COPY_OVERWRITE, NULL, NULL,
                       NULL, error);
}

char *files_beside_program(const char *name)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(program ? program : ".");
    return g_build_filename(folder, name, NULL);
}
