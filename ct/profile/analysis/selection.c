#include "profile/analysis/selection.h"

#include <fnmatch.h>

#include "profile/names.h"

/* The glob may match from the start of any component of the path. */
static bool matches_tail(const char *glob, const char *path, int flags)
{
    for (const char *tail = path; tail; tail = strchr(tail, '/') ? strchr(tail, '/') + 1 : NULL)
        if (fnmatch(glob, tail, flags) == 0)
            return true;
    return false;
}

/* A folder may also be named from the current one, as `.` and `../lib` are. */
static void select_files(const struct profile *profile, const char *glob, bool *files)
{
    g_autofree char *trimmed = g_strdup(glob), *whole = g_canonicalize_filename(glob, NULL);
    for (size_t length = strlen(trimmed); length > 1 && trimmed[length - 1] == '/';)
        trimmed[--length] = '\0';
    g_autofree char *contents = g_strconcat(trimmed, "/*", NULL);
    bool is_a_name = !g_strv_contains((const char *[]){".", "..", NULL}, trimmed);
    for (uint32_t id = 1; id < profile->files.end; id++) {
        const char *given = profile_file(profile, id);
        g_autofree char *path = *given == '/' ? g_canonicalize_filename(given, NULL) : g_strdup(given);
        bool is_under = g_str_has_prefix(path, whole) && strchr("/", path[strlen(whole)]);
        files[id] =
            *glob &&
            (is_under || (is_a_name && (matches_tail(trimmed, path, 0) || matches_tail(contents, path, 0))));
    }
}

/* `libc` and `libc.so` stand for libc.so.6 too. */
static void select_objects(const struct profile *profile, const char *glob, bool *objects)
{
    g_autofree char *with_suffix = g_strconcat(glob, ".*", NULL);
    for (uint32_t id = 1; id < profile->objects.end; id++) {
        const char *path = profile_object(profile, id)->path;
        objects[id] = matches_tail(glob, path, FNM_PATHNAME) || matches_tail(with_suffix, path, FNM_PATHNAME);
    }
}

/* The rest of a pattern that starts with this word and one colon; two would make it part of a name. */
static const char *after_word(const char *pattern, const char *word)
{
    size_t length = strlen(word);
    return g_str_has_prefix(pattern, word) && pattern[length] == ':' && pattern[length + 1] != ':'
               ? pattern + length + 1
               : NULL;
}

bool selection_add(const struct profile *profile, const char *pattern, bool *selected)
{
    const char *object = after_word(pattern, "object"), *file = after_word(pattern, "file");
    bool has_match = false;
    for (uint32_t id = 1; id < profile->functions.end && !object && !file; id++)
        if (names_match((char *[]){(char *)pattern, NULL}, profile_function(profile, id)))
            has_match = selected[id] = true;
    if (has_match)
        return true;

    g_autofree bool *objects = g_new0(bool, profile->objects.end), *files = g_new0(bool, profile->files.end);
    if (!file)
        select_objects(profile, object ? object : pattern, objects);
    if (!object)
        select_files(profile, file ? file : pattern, files);
    for (uint32_t id = 1; id < profile->functions.end; id++)
        if (objects[profile_function(profile, id)->object] || files[profile_function(profile, id)->file])
            has_match = selected[id] = true;
    return has_match;
}

/* Fills `kept`, and says whether it has any of the program's code. */
static bool select_kept(const struct profile *profile, const struct filter *filter, bool *kept)
{
    bool has_any = false;
    for (char **pattern = filter->only; pattern && *pattern; pattern++)
        has_any |= selection_add(profile, *pattern, kept);
    for (uint32_t id = 1; id < profile->functions.end; id++) {
        const struct function *function = profile_function(profile, id);
        bool is_mine = filter->is_mine && filter->is_mine(profile, function);
        has_any |= is_mine;
        /* What was folded may hold code of any kind, and a root says which stack the user's code ran on. */
        kept[id] |= is_mine || function->kind == FUNCTION_PLACEHOLDER ||
                    (filter->is_mine && function->kind == FUNCTION_ROOT);
    }
    return has_any;
}

bool *selection_find_hidden(const struct profile *profile, const struct filter *filter, GError **error)
{
    g_autofree bool *hidden = g_new0(bool, profile->functions.end);
    if ((filter->only || filter->is_mine) && !select_kept(profile, filter, hidden)) {
        g_autofree char *patterns = filter->only ? g_strjoinv("' or '", filter->only) : NULL;
        if (patterns)
            g_set_error(error, PROFILE_ERROR, PROFILE_ERROR_NO_MATCH,
                        "no function, object or source file matches '%s'", patterns);
        else
            g_set_error(error, PROFILE_ERROR, PROFILE_ERROR_NO_MATCH,
                        "no function is known to be yours; build with -g, or name your code with --only");
        return NULL;
    }
    for (uint32_t id = 1; id < profile->functions.end && (filter->only || filter->is_mine); id++)
        hidden[id] = !hidden[id];
    for (char **pattern = filter->hide; pattern && *pattern; pattern++)
        selection_add(profile, *pattern, hidden);
    return g_steal_pointer(&hidden);
}
