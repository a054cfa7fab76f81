/* The client library brings libcurl and a TLS library with it, which take longer to load than a short run
 * takes. So it is loaded only for a download, and ctrace builds and runs without it. */
#include "profile/dwarf/debuginfod.h"

#include <dlfcn.h>
#include <errno.h>
#include <unistd.h>

#define LIBRARY "libdebuginfod.so.1"

typedef int progress_function(void *client, long done, long size);

static struct {
    bool is_started;
    void *client; /* NULL if the library is missing, or the servers have failed */
    int (*find)(void *client, const char *build_id, int length, char **path);
    const char *(*current_url)(void *client);

    /* The download in progress. */
    const struct debug_search *search;
    const char *subject;
    gint64 shown_at; /* 0 until it has been shown */
    gint64 started_at;
} downloads;

static bool show(const char *state)
{
    g_autofree char *message = g_strdup_printf("debuginfod: %s: %s", downloads.subject, state);
    downloads.shown_at = g_get_monotonic_time();
    return downloads.search->show_progress(downloads.search->data, message);
}

/* The library calls this while it waits for a server, too. A quick "not found" is not worth a line. */
static int report_progress(void *client, long done, long size)
{
    const char *url = downloads.current_url(client);
    bool is_first = url && !downloads.shown_at;
    if (!is_first && g_get_monotonic_time() - MAX(downloads.shown_at, downloads.started_at) < G_USEC_PER_SEC)
        return 0;
    g_autofree char *whole = g_format_size(MAX(size, 0));
    g_autofree char *state = !url       ? g_strdup("waiting for a server")
                             : size > 0 ? g_strdup_printf("downloading debug information, %.0f%% of %s",
                                                          100.0 * (double)done / (double)size, whole)
                                        : g_strdup("downloading debug information");
    return !show(state);
}

static void start_client(const struct debug_search *search)
{
    downloads.is_started = true;
    void *library = dlopen(LIBRARY, RTLD_LAZY);
    void *(*begin)(void) = library ? dlsym(library, "debuginfod_begin") : NULL;
    void (*set_progress)(void *, progress_function *) =
        begin ? dlsym(library, "debuginfod_set_progressfn") : NULL;
    downloads.find = set_progress ? dlsym(library, "debuginfod_find_debuginfo") : NULL;
    downloads.current_url = downloads.find ? dlsym(library, "debuginfod_get_url") : NULL;
    downloads.client = downloads.current_url ? begin() : NULL;
    if (downloads.client)
        set_progress(downloads.client, report_progress);
    else
        debug_search_warn(search, "DEBUGINFOD_URLS is set, but " LIBRARY " is not installed");
}

char *debuginfod_download(const struct debug_search *search, const char *build_id, const char *subject)
{
    const char *servers = g_getenv("DEBUGINFOD_URLS");
    if (!search->may_download || !*build_id || !servers || !servers[strspn(servers, " ")])
        return NULL;
    if (!downloads.is_started)
        start_client(search);
    if (!downloads.client)
        return NULL;
    downloads.search = search;
    downloads.subject = subject;
    downloads.shown_at = 0;
    downloads.started_at = g_get_monotonic_time();
    char *path = NULL;
    int result = downloads.find(downloads.client, build_id, 0, &path);
    if (result >= 0) {
        close(result);
        show("got its debug information");
    } else if (result != -ENOENT) {
        /* Each further object would wait for the same failure. */
        downloads.client = NULL;
        debug_search_warn(search, "debuginfod failed for %s (%s), so no more debug files are downloaded",
                          subject, g_strerror(-result));
    }
    return path;
}
