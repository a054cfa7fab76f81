/* A profile names source files as the compiler saw them, perhaps on another machine. Only regular files are
 * opened, so a path that names a pipe or a device cannot hang a report. */
#include "annotate/report/sources.h"

#include <glib/gstdio.h>
#include <string.h>

#include "profile/digests.h"
#include "profile/paths.h"

enum { MAXIMUM_SIZE = 256 << 20 };

struct sources {
    char *const *folders;
    char *preferred;
    GHashTable *by_path; /* to struct source, or to NULL after a failed search */
};

static void source_free(gpointer pointer)
{
    struct source *source = pointer;
    if (!source)
        return;
    g_array_unref(source->starts);
    g_free(source->text);
    g_free(source->path);
    g_free(source);
}

struct sources *sources_new(char *const *folders)
{
    struct sources *sources = g_new(struct sources, 1);
    *sources =
        (struct sources){folders, NULL, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, source_free)};
    return sources;
}

void sources_prefer(struct sources *sources, const char *folder)
{
    sources->preferred = g_strdup(folder);
}

void sources_free(struct sources *sources)
{
    g_free(sources->preferred);
    g_hash_table_unref(sources->by_path);
    g_free(sources);
}

static struct source *load(const char *path)
{
    GStatBuf status;
    char *text;
    size_t size;
    if (g_stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0 ||
        status.st_size > MAXIMUM_SIZE || !g_file_get_contents(path, &text, &size, NULL))
        return NULL;
    GArray *starts = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t at = 0; at < size;) {
        g_array_append_val(starts, at);
        const char *newline = memchr(text + at, '\n', size - at);
        at = newline ? (size_t)(newline - text) + 1 : size;
    }
    g_array_append_val(starts, size);
    struct source *source = g_new(struct source, 1);
    *source = (struct source){g_strdup(path), status.st_mtime, text, starts->len - 1, starts};
    return source;
}

static struct source *search_folders(char *const *folders, const char *path)
{
    struct source *source = NULL;
    g_autofree char *local = paths_with_slashes(path);
    for (const char *rest = local; !source && rest; rest = strchr(rest + 1, '/'))
        for (char *const *folder = folders; !source && folder && *folder; folder++) {
            g_autofree char *candidate = g_build_filename(*folder, rest, NULL);
            source = load(candidate);
        }
    return source;
}

static struct source *search(const struct sources *sources, const char *path)
{
    /* A path with .. in it may lead through folders that the preferred one lacks. */
    g_autofree char *plain = g_canonicalize_filename(path, "/");
    struct source *source = search_folders((char *[]){sources->preferred, NULL}, plain);
    if (source)
        source->modified = 0;
    else if (!(source = load(path)))
        source = search_folders(sources->folders, path);
    return source;
}

const struct source *sources_find(struct sources *sources, const char *path)
{
    gpointer source = NULL;
    if (*path && !g_hash_table_lookup_extended(sources->by_path, path, NULL, &source)) {
        source = search(sources, path);
        g_hash_table_insert(sources->by_path, g_strdup(path), source);
    }
    return source;
}

const char *source_line(const struct source *source, uint32_t line, size_t *length)
{
    if (line == 0 || line > source->line_count)
        return NULL;
    const char *start = source->text + g_array_index(source->starts, size_t, line - 1);
    const char *end = source->text + g_array_index(source->starts, size_t, line);
    while (end > start && (end[-1] == '\n' || end[-1] == '\r'))
        end--;
    *length = (size_t)(end - start);
    return start;
}

char *source_digests(const struct source *source)
{
    GString *digests = g_string_new(NULL);
    for (uint32_t line = 1; line <= source->line_count; line++) {
        size_t length = 0;
        const char *text = source_line(source, line, &length);
        digests_append(digests, text, length);
    }
    return g_string_free(digests, false);
}

bool source_is_newer(const struct source *source, const struct profile *profile)
{
    int64_t written = profile_input(profile, 1)->modified;
    return written && source->modified > written;
}

bool sources_is_system(const char *path)
{
    static const char *const prefixes[] = {"/usr/include/",
                                           "/usr/local/include/",
                                           "/usr/lib/",
                                           "/usr/lib64/",
                                           "/usr/share/",
                                           "/usr/src/debug/glibc",
                                           "/usr/src/debug/gcc",
                                           "/usr/src/debug/rust",
                                           "/usr/src/rustc-",
                                           "/lib/",
                                           "/lib32/",
                                           "/lib64/",
                                           "/usr/lib32/",
                                           "/rustc/",
                                           "/rust/deps/",
                                           "/nix/store/",
                                           "/usr/local/go/"};
    static const char *const parts[] = {
        "/include/c++/", "/lib/gcc/", "/lib/clang/",  "/.cargo/registry/", "/.cargo/git/",
        "/rustlib/",     "/sysroot/", "/go/pkg/mod/", "/site-packages/",   "/node_modules/"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(path, prefixes[i]))
            return true;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (strstr(path, parts[i]))
            return true;
    return false;
}

bool sources_is_library(const char *path)
{
    const char *name = paths_base_name(path);
    return g_str_has_suffix(name, ".so") || strstr(name, ".so.");
}
