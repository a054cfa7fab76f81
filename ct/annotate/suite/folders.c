#include "annotate/suite/folders.h"

#include "common/nearest.h"

bool folders_are_named(const struct options *options)
{
    for (char **file = options->files; *file; file++)
        if (g_file_test(*file, G_FILE_TEST_IS_DIR))
            return true;
    return false;
}

bool folders_read(struct folders *folders, const struct options *options, GError **error)
{
    *folders = (struct folders){0};
    if (!options->files[0])
        return !report_fail(error, "--benchmark needs a folder that ctrace_bench wrote");
    for (char **file = options->files; *file; file++)
        if (!g_file_test(*file, G_FILE_TEST_IS_DIR))
            return !report_fail(error, "%s %s, but a suite's results are read from folders", *file,
                                g_file_test(*file, G_FILE_TEST_EXISTS) ? "is a file" : "does not exist");
    if (options->diff && !(folders->sides[DIFF_OLD] = suite_read((char *[]){options->files[0], NULL}, error)))
        return false;
    return (folders->sides[DIFF_NEW] = suite_read(options->files + options->diff, error));
}

void folders_clear(struct folders *folders)
{
    for (int side = 0; side < DIFF_SIDES; side++)
        g_clear_pointer(&folders->sides[side], suite_free);
}

struct options folders_options_for(const struct options *options, const struct suite_entry *old,
                                   const struct suite_entry *new)
{
    struct options copy = *options;
    copy.diff = old && new;
    copy.files = g_new0(char *, DIFF_SIDES + 1);
    const struct suite_entry *entries[] = {old ? old : new, old ? new : NULL, NULL};
    for (int i = 0; entries[i]; i++) {
        copy.files[i] = g_build_filename(entries[i]->folder, entries[i]->profile, NULL);
        copy.entries[i] = entries[i];
    }
    return copy;
}

void folders_clear_options(struct options *copy)
{
    g_clear_pointer(&copy->files, g_strfreev);
}

static const struct suite_entry *find_entry(const struct suite *suite, const char *name, const char *folder,
                                            GError **error)
{
    const struct suite_entry *entry = suite_find(suite, name);
    if (entry && entry->profile)
        return entry;
    if (entry) {
        report_fail(error, "%s has no profile in %s, because it %s", name, folder, entry->failure);
        return NULL;
    }
    Nearest nearest = {.glob = name};
    for (guint i = 0; i < suite->entries->len; i++)
        nearest_consider(&nearest, ((struct suite_entry *)suite->entries->pdata[i])->name);
    g_autoptr(GString) hint = g_string_new(NULL);
    for (size_t i = 0; i < nearest.count; i++)
        g_string_append_printf(hint, "%s'%s'", i ? ", " : "; the nearest are ", nearest.best[i].name);
    report_fail(error, "%s has no benchmark '%s'%s", folder, name, hint->str);
    return NULL;
}

bool folders_choose(const struct folders *folders, const struct options *options, struct options *copy,
                    GError **error)
{
    const struct suite_entry *entries[DIFF_SIDES] = {NULL};
    for (int side = options->diff ? DIFF_OLD : DIFF_NEW; side < DIFF_SIDES; side++)
        if (!(entries[side] = find_entry(folders->sides[side], options->benchmark,
                                         options->files[options->diff ? side : 0], error)))
            return false;
    *copy = folders_options_for(options, entries[DIFF_OLD], entries[DIFF_NEW]);
    return true;
}
