#include "profile/dwarf/debug_search.h"

#include <string.h>

#define SYSTEM_FOLDER "/usr/lib/debug"

void debug_search_warn(const struct debug_search *search, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    search->warn(search->data, message);
}

/* A folder that the user names may be one like the system's, or the root of an unpacked debug package. */
static void add_by_build_id(GPtrArray *paths, const struct debug_search *search, const char *id)
{
    if (strlen(id) <= 2)
        return;
    g_autofree char *name = g_strdup_printf(".build-id/%.2s/%s.debug", id, id + 2);
    for (char *const *folder = search->folders; folder && *folder; folder++) {
        g_ptr_array_add(paths, g_build_filename(*folder, name, NULL));
        g_ptr_array_add(paths, g_build_filename(*folder, SYSTEM_FOLDER, name, NULL));
    }
    g_ptr_array_add(paths, g_build_filename(SYSTEM_FOLDER, name, NULL));
}

/* debuginfod's client keeps its downloads in a cache that gdb, perf and ctrace share. */
static void add_cached(GPtrArray *paths, const char *build_id)
{
    const char *chosen = g_getenv("DEBUGINFOD_CACHE_PATH");
    if (!*build_id)
        return;
    if (chosen) {
        g_ptr_array_add(paths, g_build_filename(chosen, build_id, "debuginfo", NULL));
        return;
    }
    g_ptr_array_add(
        paths, g_build_filename(g_get_user_cache_dir(), "debuginfod_client", build_id, "debuginfo", NULL));
    g_ptr_array_add(
        paths, g_build_filename(g_get_home_dir(), ".debuginfod_client_cache", build_id, "debuginfo", NULL));
}

/* Adds `a/b/c`, `b/c` and `c` in the folder. */
static void add_endings(GPtrArray *paths, const char *folder, const char *path)
{
    for (; path; path = strchr(path + 1, '/'))
        g_ptr_array_add(paths, g_build_filename(folder, path, NULL));
}

GPtrArray *debug_search_separate_paths(const struct debug_search *search, const struct object *object,
                                       const char *link)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *home = g_path_get_dirname(object->path), *name = g_path_get_basename(object->path);
    g_autofree char *beside = link && *link ? g_build_filename(home, link, NULL) : NULL;
    add_by_build_id(paths, search, object->build_id);
    for (char *const *folder = search->folders; folder && *folder; folder++) {
        if (*object->build_id) {
            g_ptr_array_add(paths, g_build_filename(*folder, name, NULL));
            g_ptr_array_add(paths, g_strconcat(*folder, "/", name, ".debug", NULL));
        }
        add_endings(paths, *folder, beside);
    }
    if (beside) {
        g_ptr_array_add(paths, g_strdup(g_path_is_absolute(link) ? link : beside));
        g_ptr_array_add(paths, g_build_filename(home, ".debug", link, NULL));
        g_ptr_array_add(paths, g_build_filename(SYSTEM_FOLDER, beside, NULL));
        if (g_str_has_prefix(beside, "/usr/")) /* its package may know /usr/lib as /lib */
            g_ptr_array_add(paths, g_build_filename(SYSTEM_FOLDER, beside + strlen("/usr"), NULL));
    }
    add_cached(paths, object->build_id);
    return paths;
}

GPtrArray *debug_search_shared_paths(const struct debug_search *search, const char *path, const char *link,
                                     const char *build_id)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *real = realpath(path, NULL), *home = g_path_get_dirname(real ? real : path);
    g_ptr_array_add(paths, g_path_is_absolute(link) ? g_strdup(link) : g_build_filename(home, link, NULL));
    add_by_build_id(paths, search, build_id);
    for (char *const *folder = search->folders; folder && *folder && *link; folder++)
        add_endings(paths, *folder, link);
    add_cached(paths, build_id);
    return paths;
}
