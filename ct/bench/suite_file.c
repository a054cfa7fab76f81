#include "bench/suite_file.h"

#include <string.h>

#include "bench/messages.h"
#include "profile/suite/sections.h"

/* A key names a kind of source, or else adds each word of its value to the settings. */
static const struct key {
    const char *name;
    enum source_kind kind;
    bool (*add)(struct settings *settings, const char *text, GError **error);
    bool takes_one_word;
} keys[] = {
    {"command", .kind = SOURCE_COMMAND},
    {"google-benchmark", .kind = SOURCE_GOOGLE},
    {"criterion", .kind = SOURCE_CRITERION},
    {"ctest", .kind = SOURCE_CTEST},
    {"directory", .takes_one_word = true},
    {"timeout", .add = settings_add_timeout, .takes_one_word = true},
    {"env", .add = settings_add_variable},
    {"options", .add = settings_add_recording},
    {"fail-above", .add = settings_add_limit},
};

static const struct key *find_key(const char *name, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (const struct key *key = keys; key < keys + G_N_ELEMENTS(keys); key++) {
        if (g_str_equal(key->name, name))
            return key;
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", key->name);
    }
    messages_fail(error, "is no key; choose one of %s", names->str);
    return NULL;
}

/* `home` is the suite file's folder. */
static bool take_setting(struct source *source, const struct section_line *line, const char *home,
                         GError **error)
{
    const struct key *key = find_key(line->key, error);
    if (!key)
        return false;
    if (!source)
        return messages_fail(error, "needs a [NAME] above it; [*] stands for all benchmarks");
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(line->value, NULL, &words, NULL))
        return messages_fail(error, "has no value, or a quote that is not closed");
    if (key->takes_one_word && words[1])
        return messages_fail(error, "takes one word; put '%s' in quotes if it is one", line->value);
    if (key->kind && source->kind)
        return messages_fail(error, "is the second thing to run in [%s]; give it a section of its own",
                             source->name);

    if (key->kind) {
        source->kind = key->kind;
        source->text = g_strdup(line->value);
    } else if (!key->add) {
        g_free(source->folder);
        source->folder = g_canonicalize_filename(words[0], home);
    }
    for (char **word = words; key->add && *word; word++)
        if (!key->add(&source->settings, *word, error))
            return false;
    return true;
}

static bool check_section(const struct source *source, const char *home, GError **error)
{
    const struct settings *settings = &source->settings;
    if (!*source->name)
        return messages_fail(error, "%s: a section needs a name", source->place);
    if (source->kind)
        return true;
    if (!g_str_equal(source->folder, home))
        return messages_fail(error, "%s: [%s] has a directory, but nothing to run there", source->place,
                             source->name);
    return settings_affect_run(settings) || settings->limits->len ||
           messages_fail(error, "%s: [%s] is empty; it needs a command, or a setting", source->place,
                         source->name);
}

bool suite_file_read(struct options *options, const char *path, GError **error)
{
    g_autoptr(GArray) lines = sections_read(path, error);
    if (!lines)
        return false;
    /* A pipe, as from <(...), has no folder. */
    bool has_home = g_file_test(path, G_FILE_TEST_IS_REGULAR) && !g_str_has_prefix(path, "/dev/");
    g_autofree char *folder = g_path_get_dirname(has_home ? path : "."),
                    *home = g_canonicalize_filename(folder, NULL);
    guint first = options->sources->len;
    struct source *source = NULL;
    for (guint i = 0; i < lines->len; i++) {
        const struct section_line *line = &g_array_index(lines, struct section_line, i);
        if (!line->key) {
            source = options_add_source(options, SOURCE_NONE, line->value, NULL);
            source->place = g_strdup_printf("%s:%u", path, line->number);
            g_free(source->folder);
            source->folder = g_strdup(home);
        } else if (!take_setting(source, line, home, error)) {
            g_prefix_error(error, "%s:%u: %s ", path, line->number, line->key);
            return false;
        }
    }
    for (guint i = first; i < options->sources->len; i++)
        if (!check_section(options->sources->pdata[i], home, error))
            return false;
    return source || messages_fail(error, "%s has no [NAME] section", path);
}
