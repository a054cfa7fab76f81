/* Where to look for debug files, and whom to tell what happens on the way. */
#ifndef PROFILE_DEBUG_SEARCH_H
#define PROFILE_DEBUG_SEARCH_H

#include "profile/profile.h"

struct debug_search {
    char *const *folders; /* further places, before the usual ones; ends with NULL, or is NULL */
    bool may_download;    /* from the debuginfod servers that $DEBUGINFOD_URLS names */
    bool with_locations;  /* read the sections that say where variables live too, which are large */
    /* Hears of each failure to read debug information that exists. */
    void (*warn)(void *data, const char *message);
    /* Hears of a download when it starts, and then about once a second. It returns false to cancel it. */
    bool (*show_progress)(void *data, const char *message);
    void *data;
};

void debug_search_warn(const struct debug_search *search, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The paths at which the separate debug file of an object may be, best first. `link` is the name in the
 * object's debug link, or NULL. */
GPtrArray *debug_search_separate_paths(const struct debug_search *search, const struct object *object,
                                       const char *link);

/* The same for the file into which dwz has moved what several debug files share. The debug file at `path`
 * gives its name as `link`, and its build-id. */
GPtrArray *debug_search_shared_paths(const struct debug_search *search, const char *path, const char *link,
                                     const char *build_id);

#endif
