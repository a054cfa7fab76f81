/* The user's repository is only ever read. A copy is a repository of its own, which fetches one commit from
 * it, so that a build can ask Git what it is building. */
#include "bench/against.h"

#include <stdlib.h>
#include <string.h>

#include "bench/benchmark.h"
#include "bench/files.h"
#include "bench/messages.h"
#include "profile/suite/suite.h"

/* Regular expressions for what is around an absolute path in a command. It starts a word, perhaps after an
 * option such as -I. So if the working tree is /src, neither build/src nor /src2 is in it. */
#define WORD_BREAK "\\s'\"`:;,=&|<>()@"
#define BEFORE_PATH "(?<![^" WORD_BREAK "])(?:-[A-Za-z]+)?"
#define AFTER_FOLDER "(?![^/" WORD_BREAK "])"

struct against {
    struct options *options;
    char *top;      /* of the working tree */
    char *copy;     /* the same in the copy */
    char *here;     /* the copy's version of the current folder */
    char *revision; /* the commit's hash */
};

/* The arguments end with NULL. Hooks and housekeeping could do anything, so they are off. */
static GString *git_output(const char *folder, const char *const *arguments, GError **error)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    words_add(words,
              (const char *[]){"git", "--no-optional-locks", "-c", "core.hooksPath=/dev/null", "-c",
                               "core.fsmonitor=", "-c", "gc.auto=0", "-c", "maintenance.auto=false", NULL});
    words_add(words, arguments);
    g_ptr_array_add(words, NULL);
    g_autofree char *what = g_strconcat("git ", arguments[0], NULL);
    return process_capture((struct command){(char **)words->pdata, .folder = folder}, what, 0, error);
}

#define GIT(folder, error, ...) git_output(folder, (const char *[]){__VA_ARGS__, NULL}, error)

static bool succeeded(GString *output)
{
    return output && g_string_free(output, true) == NULL;
}

static char *first_line(GString *output)
{
    return output ? g_string_free(g_string_truncate(output, strcspn(output->str, "\n")), false) : NULL;
}

static bool fetch(const char *from, const char *commit, const char *copy, GError **error)
{
    g_autofree char *format = first_line(GIT(from, error, "rev-parse", "--show-object-format"));
    g_autofree char *same_format = format ? g_strconcat("--object-format=", format, NULL) : NULL;
    return format && files_make_folder(copy, error) &&
           succeeded(GIT(copy, error, "init", "-q", "--template=", same_format)) &&
           succeeded(GIT(copy, error, "-c", "protocol.version=2", "-c", "protocol.file.allow=always", "fetch",
                         "-q", "--depth=1", "--no-tags", "--no-recurse-submodules", from, commit));
}

/* A submodule comes from the working tree's clone of it, and stays empty if there is none. */
static bool check_out(const char *from, const char *commit, const char *copy, GError **error)
{
    static const char submodule[] = "160000 commit ";
    if (!fetch(from, commit, copy, error) ||
        !succeeded(GIT(copy, error, "checkout", "-q", "--detach", commit)))
        return false;
    g_autoptr(GString) tree = GIT(copy, error, "ls-tree", "-rz", commit);
    for (const char *entry = tree ? tree->str : ""; *entry; entry += strlen(entry) + 1) {
        if (!g_str_has_prefix(entry, submodule))
            continue;
        const char *hash = entry + strlen(submodule), *path = strchr(hash, '\t') + 1;
        g_autofree char *inner_commit = g_strndup(hash, path - 1 - hash);
        g_autofree char *inner = g_build_filename(from, path, NULL),
                        *inner_copy = g_build_filename(copy, path, NULL);
        g_autofree char *repository = g_build_filename(inner, ".git", NULL);
        if (g_file_test(repository, G_FILE_TEST_EXISTS) &&
            !check_out(inner, inner_commit, inner_copy, error)) {
            g_prefix_error(error, "the submodule %s: ", path);
            return false;
        }
    }
    return tree;
}

/* Untracked files are left out. They may be the output of an earlier build, which make would take to be up to
 * date. */
static bool copy_working_tree(const struct against *against, GError **error)
{
    g_autofree char *head = first_line(GIT(against->top, error, "rev-parse", "--verify", "HEAD"));
    if (!head || !fetch(against->top, head, against->copy, error) ||
        !succeeded(GIT(against->copy, error, "reset", "-q", head)))
        return false;
    g_autoptr(GString) tracked = GIT(against->top, error, "ls-files", "-z", "--recurse-submodules");
    for (const char *path = tracked ? tracked->str : ""; *path; path += strlen(path) + 1) {
        g_autofree char *from = g_build_filename(against->top, path, NULL);
        g_autofree char *to = g_build_filename(against->copy, path, NULL);
        if (g_file_test(from, G_FILE_TEST_IS_SYMLINK | G_FILE_TEST_IS_REGULAR) &&
            !files_copy(from, to, error))
            return false;
    }
    return tracked;
}

static void mention_untracked(const struct against *against, const char *folder)
{
    g_autoptr(GString) paths = GIT(against->top, NULL, "ls-files", "-z", "--others", "--exclude-standard",
                                   "--directory", "--no-empty-directory");
    g_autofree char *output = against->options->output ? realpath(against->options->output, NULL) : NULL;
    for (const char *path = paths ? paths->str : ""; *path; path += strlen(path) + 1) {
        g_autofree char *whole = g_canonicalize_filename(path, against->top);
        if (!g_str_has_prefix(folder, whole) && g_strcmp0(whole, output) != 0) {
            messages_print("Files that Git does not track, such as %s, are not in the build.", path);
            return;
        }
    }
}

/* The place in the working tree of a word that names an input, if the copy lacks it; otherwise NULL. A
 * program is no input: if it were copied, both sides would run the same one. */
static char *missing_input(const struct against *against, const char *folder, const char *word)
{
    const char *value = *word == '-' ? strchr(word, '=') : NULL;
    g_autofree char *path = g_canonicalize_filename(value ? value + 1 : word, folder);
    g_autofree char *inside = g_strconcat(against->copy, "/", NULL);
    if (!g_str_has_prefix(path, inside) || g_file_test(path, G_FILE_TEST_EXISTS))
        return NULL;
    g_autofree char *own = g_build_filename(against->top, path + strlen(inside), NULL);
    bool is_input = g_file_test(own, G_FILE_TEST_IS_DIR) ||
                    (g_file_test(own, G_FILE_TEST_EXISTS) && !g_file_test(own, G_FILE_TEST_IS_EXECUTABLE));
    return is_input ? g_strdup(path + strlen(inside)) : NULL;
}

/* A program that cannot open its input often fails without a word, so this names the first such file. */
static void mention_missing_input(const struct against *against, const char *side)
{
    for (guint i = 0; i < against->options->sources->len; i++) {
        const struct source *source = against->options->sources->pdata[i];
        g_autofree char *text = source->text ? source_text(source) : NULL;
        g_auto(GStrv) words = NULL;
        if (!text || !g_shell_parse_argv(text, NULL, &words, NULL))
            continue;
        for (char **word = words + 1; *word; word++) {
            g_autofree char *input = missing_input(against, source->folder, *word);
            if (!input)
                continue;
            messages_print("The copy of %s lacks %s. If a benchmark reads that, copy it in --build from "
                           "$CTRACE_WORK_TREE, which is your working tree.",
                           side, input);
            return;
        }
    }
}

static bool build(const struct against *against, const char *side, GError **error)
{
    if (!against->options->quiet)
        messages_print("Building %s", side);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "CTRACE_WORK_TREE", against->top, true);
    struct command command = {(char *[]){"/bin/sh", "-c", against->options->build, NULL}, against->here,
                              .environment = environment};
    g_autofree char *what = g_strconcat("the build of ", side, NULL);
    if (!files_make_folder(against->here, error))
        return false;
    return against->options->quiet ? succeeded(process_capture(command, what, 0, error))
                                   : process_run(&command, what, 0, error);
}

static void relocate_text(char **text, const GRegex *tops, const char *copy)
{
    if (*text)
        *text = g_regex_replace_literal(tops, *text, -1, 0, copy, 0, NULL);
}

static void relocate_variables(GPtrArray *assignments, const GRegex *tops, const char *copy)
{
    for (guint i = 0; i < assignments->len; i++)
        relocate_text((char **)&assignments->pdata[i], tops, copy);
}

/* Makes every path into the working tree lead into the copy instead. Otherwise both sides would run the
 * working tree's programs, or build there. The user's shell may know the working tree by a path through a
 * symbolic link, so both that path and the real one are replaced. */
static void relocate(const struct against *against, const char *prefix)
{
    g_autofree char *current = g_get_current_dir(), *tail = g_strconcat("/", prefix, NULL);
    tail[strlen(tail) - 1] = '\0';
    g_autofree char *known =
        g_str_has_suffix(current, tail) ? g_strndup(current, strlen(current) - strlen(tail)) : NULL;
    g_autofree char *first = g_regex_escape_string(known && *known ? known : against->top, -1);
    g_autofree char *second = g_regex_escape_string(against->top, -1);
    g_autofree char *pattern = g_strdup_printf(BEFORE_PATH "\\K(%s|%s)" AFTER_FOLDER, first, second);
    g_autoptr(GRegex) tops = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);

    struct options *options = against->options;
    relocate_text(&options->build, tops, against->copy);
    relocate_variables(options->settings.environment, tops, against->copy);
    for (guint i = 0; i < options->sources->len; i++) {
        struct source *source = options->sources->pdata[i];
        relocate_text(&source->text, tops, against->copy);
        if (g_str_equal(source->folder, current))
            source->folder = g_strdup(against->here);
        else
            relocate_text(&source->folder, tops, against->copy);
        relocate_variables(source->settings.environment, tops, against->copy);
    }
    /* The copy comes first, and the working tree stays for the tools that Git does not track. */
    static const char *const searched[] = {"PATH", "LD_LIBRARY_PATH"};
    for (size_t i = 0; i < G_N_ELEMENTS(searched); i++) {
        g_auto(GStrv) folders = g_strsplit(g_getenv(searched[i]) ? g_getenv(searched[i]) : "", ":", -1);
        for (char **folder = folders; *folder; folder++) {
            g_autofree char *own = *folder,
                            *moved = g_regex_replace_literal(tops, own, -1, 0, against->copy, 0, NULL);
            *folder = g_str_equal(moved, own) ? g_strdup(own) : g_strconcat(moved, ":", own, NULL);
        }
        g_autofree char *joined = g_strjoinv(":", folders);
        if (*joined)
            g_setenv(searched[i], joined, true);
    }
    /* Cargo would build both sides in this one folder, and take the first for the second. */
    g_unsetenv("CARGO_TARGET_DIR");
}

/* In a hook, variables such as GIT_DIR would turn every later command on the user's repository. */
static bool forget_repository(GError **error)
{
    g_autoptr(GString) names = GIT(NULL, error, "rev-parse", "--local-env-vars");
    g_auto(GStrv) variables = names ? g_strsplit(names->str, "\n", -1) : NULL;
    for (char **name = variables; names && *name; name++)
        if (**name && !g_str_has_prefix(*name, "GIT_CONFIG_"))
            g_unsetenv(*name);
    return names;
}

static bool record_sides(const struct against *against, const char *folder, struct tally *tally,
                         GError **error)
{
    const struct options *options = against->options;
    if (!options->quiet)
        mention_untracked(against, folder);
    if (!copy_working_tree(against, error) || !build(against, "the working tree", error) ||
        !runner_record(options, folder, false, tally, error))
        return false;
    if (tally->failures)
        mention_missing_input(against, "the working tree");
    files_remove(against->copy);

    struct tally base_tally;
    g_autofree char *base = g_build_filename(folder, SUITE_BASE, NULL);
    if (!check_out(against->top, against->revision, against->copy, error) ||
        !build(against, options->against, error) || !files_make_folder(base, error) ||
        !runner_record(options, base, true, &base_tally, error))
        return false;
    if (base_tally.failures)
        mention_missing_input(against, options->against);
    return true;
}

bool against_record(struct options *options, const char *folder, struct tally *tally, GError **error)
{
    g_autofree char *top =
        forget_repository(error) ? first_line(GIT(NULL, error, "rev-parse", "--show-toplevel")) : NULL;
    g_autofree char *prefix = top ? first_line(GIT(NULL, error, "rev-parse", "--show-prefix")) : NULL;
    if (!prefix) {
        g_prefix_error(error, "--against needs a Git working tree: ");
        return false;
    }
    g_autofree char *wanted = g_strconcat(options->against, "^{commit}", NULL);
    g_autofree char *revision =
        first_line(GIT(NULL, NULL, "rev-parse", "-q", "--verify", "--end-of-options", wanted));
    if (!revision)
        return messages_fail(error, "--against=%s names no commit; in a shallow clone, fetch it first",
                             options->against);

    g_autofree char *made = g_dir_make_tmp("ctrace_bench-XXXXXX", error);
    if (!made)
        return false;
    g_autofree char *scratch = realpath(made, NULL), *copy = g_build_filename(scratch, "tree", NULL);
    g_autofree char *here = g_canonicalize_filename(prefix, copy);
    struct against against = {options, top, copy, here, revision};
    relocate(&against, prefix);
    bool is_recorded = record_sides(&against, folder, tally, error);
    files_remove(scratch);
    return is_recorded;
}
