/* Downloads debug files from the debuginfod servers that $DEBUGINFOD_URLS names. This is the only code in
 * ctrace that uses a network. */
#ifndef PROFILE_DEBUGINFOD_H
#define PROFILE_DEBUGINFOD_H

#include "profile/dwarf/debug_search.h"

/* Fetches the debug file of `subject` into the cache, and returns its path, to be given back with g_free. It
 * is NULL if downloads are off, no server has the file, or the download failed, which gets a warning. */
char *debuginfod_download(const struct debug_search *search, const char *build_id, const char *subject);

#endif
