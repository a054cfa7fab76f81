/* The paths in a profile may have been written on Windows, where a backslash separates folders. */
#ifndef PROFILE_PATHS_H
#define PROFILE_PATHS_H

/* The path's last component. */
const char *paths_base_name(const char *path);

/* A copy with a slash for each separator. Freed with g_free. */
char *paths_with_slashes(const char *path);

#endif
