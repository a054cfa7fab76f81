#include "bench/benchmark.h"

#include <glob.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bench/messages.h"

struct benchmark *listing_add(struct listing *listing, const char *name)
{
    const struct source *source = listing->source;
    struct benchmark *benchmark = g_new(struct benchmark, 1);
    *benchmark = (struct benchmark){.name = source->name && name ? g_strconcat(source->name, "/", name, NULL)
                                                                 : g_strdup(name ? name : source->name),
                                    .source = source,
                                    .framework = listing->framework,
                                    .words = g_ptr_array_new_with_free_func(g_free),
                                    .folder = source->folder,
                                    .needs = g_ptr_array_new()};
    g_ptr_array_add(listing->benchmarks, benchmark);
    return benchmark;
}

uint32_t benchmark_hash(const struct benchmark *benchmark)
{
    enum { HEX_DIGITS = 8 };
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, benchmark->name, -1);
    digest[HEX_DIGITS] = '\0';
    return g_ascii_strtoull(digest, NULL, 16);
}

/* Cargo puts a hash into a program's name, and leaves older builds beside it. */
static char *newest_program(const char *pattern, const char *folder)
{
    g_autoptr(GString) whole = g_string_new(NULL);
    for (const char *at = g_path_is_absolute(pattern) ? "" : folder; *at; at++)
        g_string_append_c(g_string_append(whole, strchr("*?[\\", *at) ? "\\" : ""), *at);
    size_t skipped = whole->len ? strlen(folder) + 1 : 0;
    g_string_append_printf(whole, "%s%s", whole->len ? "/" : "", pattern);

    glob_t found = {0};
    const char *newest = NULL;
    double newest_time = 0;
    glob(whole->str, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct stat status;
        if (stat(found.gl_pathv[i], &status) != 0 || !S_ISREG(status.st_mode) ||
            access(found.gl_pathv[i], X_OK))
            continue;
        double time = (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec / 1e9;
        if (!newest || time > newest_time) {
            newest = found.gl_pathv[i] + skipped;
            newest_time = time;
        }
    }
    char *path = g_strdup(newest);
    globfree(&found);
    return path;
}

static bool exists(const char *path, const char *folder)
{
    g_autofree char *whole = g_canonicalize_filename(path, folder);
    return g_file_test(whole, G_FILE_TEST_EXISTS);
}

char *source_text(const struct source *source)
{
    g_auto(GStrv) words = NULL;
    bool is_quoted = g_shell_parse_argv(source->text, NULL, &words, NULL) && !words[1] &&
                     strchr(words[0], ' ') && !exists(words[0], source->folder) && source->text[0] == '"' &&
                     g_str_has_suffix(source->text, "\"");
    return g_strdup(is_quoted ? words[0] : source->text);
}

GPtrArray *listing_words(const struct listing *listing, GError **error)
{
    const struct source *source = listing->source;
    g_auto(GStrv) parsed = NULL;
    g_autofree char *text = source_text(source);
    if (exists(text, source->folder) || !g_shell_parse_argv(text, NULL, &parsed, NULL))
        parsed = g_strdupv((char *[]){text, NULL});
    g_autofree char *path = exists(parsed[0], source->folder) ? g_strdup(parsed[0])
                            : strpbrk(parsed[0], "*?")        ? newest_program(parsed[0], source->folder)
                            : strchr(parsed[0], '/')          ? NULL
                                                              : g_find_program_in_path(parsed[0]);
    if (!path) {
        messages_fail(error, "there is no %s in %s", parsed[0], source->folder);
        return NULL;
    }
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(words, g_strconcat(strchr(path, '/') && *path != '-' ? "" : "./", path, NULL));
    words_add(words, (const char *const *)parsed + 1);
    return words;
}

char **listing_ask(const struct listing *listing, GPtrArray *words, const char *const *arguments,
                   GError **error)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(g_free);
    words_add_all(all, words);
    words_add(all, arguments);
    g_ptr_array_add(all, NULL);
    g_autofree char *what = g_strjoinv(" ", (char **)all->pdata);
    struct command command = {(char **)all->pdata, listing->source->folder,
                              .environment = listing->environment};
    g_autoptr(GString) output = process_capture(command, what, listing->timeout, error);
    return output ? g_strsplit(output->str, "\n", -1) : NULL;
}

char *listing_filter(const char *before, const char *name, const char *special, const char *after)
{
    GString *filter = g_string_new(before);
    for (; *name; name++)
        g_string_append_c(g_string_append(filter, strchr(special, *name) ? "\\" : ""), *name);
    return g_string_free(g_string_append(filter, after), false);
}

void words_add(GPtrArray *words, const char *const *texts)
{
    for (; *texts; texts++)
        g_ptr_array_add(words, g_strdup(*texts));
}

void words_add_all(GPtrArray *words, const GPtrArray *more)
{
    for (guint i = 0; i < more->len; i++)
        g_ptr_array_add(words, g_strdup(more->pdata[i]));
}

void environment_set(char ***environment, const char *assignment)
{
    size_t length = strcspn(assignment, "=");
    g_autofree char *name = g_strndup(assignment, length);
    *environment =
        g_environ_setenv(*environment, name, assignment + length + (assignment[length] == '='), true);
}

void outcome_set_failure(struct outcome *outcome, char *failure)
{
    g_free(outcome->failure);
    outcome->failure = failure;
}
