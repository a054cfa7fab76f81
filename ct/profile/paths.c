/* Elsewhere a backslash can be part of a name. So it separates only in a path that starts with a drive or a
 * server, or that has no slash and nothing else that Windows forbids in a name. */
#include "profile/paths.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

static bool is_of_windows(const char *path)
{
    return (g_ascii_isalpha(path[0]) && path[1] == ':') || path[0] == '\\' || !strpbrk(path, "/<>\"|?*");
}

const char *paths_base_name(const char *path)
{
    const char *separators = is_of_windows(path) ? "/\\" : "/";
    for (const char *separator; (separator = strpbrk(path, separators));)
        path = separator + 1;
    return path;
}

char *paths_with_slashes(const char *path)
{
    return is_of_windows(path) ? g_strdelimit(g_strdup(path), "\\", '/') : g_strdup(path);
}
