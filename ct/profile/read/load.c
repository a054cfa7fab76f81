/* Parts are added up into their file, and files into the result, each as soon as it has been read. */
#include "profile/read/load.h"

#include <sys/stat.h>

#include "profile/dwarf/inlines.h"
#include "profile/read/merge.h"
#include "profile/read/reader.h"
#include "profile/scripts.h"

static bool is_wanted(const struct profile *profile, const struct load_options *options)
{
    const struct part *part = profile_part(profile, 1);
    if (options->part && MAX(part->number, 1) != options->part)
        return false;
    return !options->thread || profile->has_paths || part->thread == options->thread;
}

static void add(struct merger *merger, struct profile *more, bool same_file, const char *path, GError **error)
{
    if (!merger_add(merger, more, same_file, error))
        g_prefix_error(error, "%s: ", path);
}

/* Returns NULL also if no part is wanted. */
static struct profile *load_file(const char *path, const struct load_options *options, GError **error)
{
    struct reader *reader = reader_open(path, options);
    struct merger *parts = merger_new();
    for (struct profile *part; !*error && (part = reader_next_part(reader, error));) {
        if (is_wanted(part, options))
            add(parts, part, true, path, error);
        else
            profile_free(part);
    }
    reader_close(reader);
    struct profile *sum = merger_finish(parts);
    if (*error)
        g_clear_pointer(&sum, profile_free);
    return sum;
}

struct profile *profile_load(char *const *paths, const struct load_options *options, GError **error)
{
    struct merger *files = merger_new();
    GError *failure = NULL;
    for (char *const *path = paths; *path && !failure; path++) {
        struct profile *file = load_file(*path, options, &failure);
        if (file)
            add(files, file, false, *path, &failure);
    }
    struct profile *sum = merger_finish(files);
    if (!failure && !sum && options->part)
        g_set_error(&failure, PROFILE_ERROR, 0, "there is no part %u%s", options->part,
                    options->thread ? " of that thread" : "");
    else if (!failure && !sum)
        g_set_error(
            &failure, PROFILE_ERROR, 0,
            "no part belongs to thread %u; Callgrind tells threads apart only with --separate-threads=yes",
            options->thread);
    if (!failure)
        scripts_place(sum);
    if (!failure && options->inlines)
        inlines_resolve(sum, options->search, options->kept_files);
    if (!failure && sum->positions.end > PROFILE_MAX_POSITIONS)
        g_set_error(&failure, PROFILE_ERROR, 0, "more source lines than the limit of %u",
                    PROFILE_MAX_POSITIONS);
    if (failure) {
        g_propagate_error(error, failure);
        g_clear_pointer(&sum, profile_free);
    }
    return sum;
}

static bool is_later(struct timespec time, struct timespec other)
{
    return time.tv_sec != other.tv_sec ? time.tv_sec > other.tv_sec : time.tv_nsec > other.tv_nsec;
}

char *profile_find_newest(uint32_t *count, GError **error)
{
    *count = 0;
    g_autoptr(GDir) folder = g_dir_open(".", 0, error);
    if (!folder)
        return NULL;
    char *newest = NULL;
    struct timespec newest_time = {0};
    for (const char *name; (name = g_dir_read_name(folder));) {
        bool is_profile = g_str_has_prefix(name, "ctrace.out") || g_str_has_prefix(name, "callgrind.out") ||
                          g_str_has_prefix(name, "cachegrind.out");
        struct stat status;
        /* A run in progress has an empty file, or a temporary one. */
        if (!is_profile || strstr(name, ".tmp") || stat(name, &status) != 0 || !S_ISREG(status.st_mode) ||
            status.st_size == 0)
            continue;
        ++*count;
        if (!newest || is_later(status.st_mtim, newest_time)) {
            g_free(newest);
            newest = g_strdup(name);
            newest_time = status.st_mtim;
        }
    }
    if (!newest)
        g_set_error(
            error, PROFILE_ERROR, 0,
            "there is no ctrace.out.* in this folder; name a profile, or record one with `ctrace PROGRAM`");
    return newest;
}
