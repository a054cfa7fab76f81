#include "bench/recording.h"

#include <string.h>

#include "bench/files.h"

/* Each process opens log.PID as it starts, so that the tool's messages do not mix with what a test prints. It
 * writes profile.PID as it ends, and profile.PID.1 and so on at earlier dumps. With --separate-threads, the
 * name of each profile ends in -01, -02 and so on. */
#define RECORDING_PROFILE "profile."
#define RECORDING_LOG "log."

enum { CHECK_SECONDS = 60 };

static bool is_repeatable(const GPtrArray *recording)
{
    for (guint i = recording->len; i-- > 0;)
        if (g_str_has_prefix(recording->pdata[i], "--repeatable="))
            return g_str_has_suffix(recording->pdata[i], "=yes");
#ifdef __x86_64__ /* the only architecture that has this mode */
    return true;
#else
    return false;
#endif
}

/* The user's options come last, so that they override ours. */
static GPtrArray *ctrace_words(const GPtrArray *recording, uint32_t seed, const char *untraced)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(words, files_beside_program("ctrace"));
    words_add(words, (const char *[]){"-q", "--vgdb=no", "--trace-children=yes", NULL});
    if (untraced)
        g_ptr_array_add(words, g_strconcat("--trace-children-skip=", untraced, NULL));
    if (is_repeatable(recording)) {
        g_ptr_array_add(words, g_strdup("--repeatable=yes"));
        g_ptr_array_add(words, g_strdup_printf("--seed=%u", seed));
    }
    words_add_all(words, recording);
    return words;
}

static bool check_recording(const GPtrArray *recording, GError **error)
{
    g_autoptr(GPtrArray) words = ctrace_words(recording, 0, NULL);
    words_add(words, (const char *[]){"--ctrace-out-file=/dev/null", "/bin/true", NULL});
    g_ptr_array_add(words, NULL);
    g_autoptr(GString) output = process_capture(
        (struct command){.words = (char **)words->pdata},
        "an option is neither ours nor ctrace's, or has a bad value: ctrace", CHECK_SECONDS, error);
    return output;
}

bool recording_check_options(const struct options *options, GError **error)
{
    if (options->settings.recording->len && !check_recording(options->settings.recording, error))
        return false;
    g_autoptr(GHashTable) checked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < options->sources->len; i++) {
        const struct source *source = options->sources->pdata[i];
        g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(g_free);
        words_add_all(all, options->settings.recording);
        words_add_all(all, source->settings.recording);
        g_autoptr(GString) key = g_string_new(NULL);
        for (guint word = 0; word < all->len; word++)
            g_string_append_printf(key, "%s\n", (char *)all->pdata[word]);
        if (source->settings.recording->len && g_hash_table_add(checked, g_strdup(key->str)) &&
            !check_recording(all, error)) {
            g_prefix_error(error, "%s: ", source->place);
            return false;
        }
    }
    return true;
}

/* With one seed for all, benchmarks that run at once would choose the same names for their temporary files.
 */
static GPtrArray *words_before_program(const struct benchmark *benchmark, const char *folder)
{
    GPtrArray *words = ctrace_words(benchmark->settings.recording, benchmark_hash(benchmark),
                                    benchmark->framework->own_child);
    g_auto(GStrv) pieces = g_strsplit(folder, "%", -1);
    g_autofree char *escaped = g_strjoinv("%%", pieces);
    g_ptr_array_add(words, g_strconcat("--ctrace-out-file=", escaped, "/" RECORDING_PROFILE "%p", NULL));
    g_ptr_array_add(words, g_strconcat("--log-file=", escaped, "/" RECORDING_LOG "%p", NULL));
    g_ptr_array_add(words, g_strconcat("--benchmarks=", benchmark->framework->measures, NULL));
    g_ptr_array_add(words, g_strdup("--"));
    return words;
}

GPtrArray *recording_words(const struct benchmark *benchmark, const char *folder)
{
    GPtrArray *words = benchmark->is_chosen ? words_before_program(benchmark, folder)
                                            : g_ptr_array_new_with_free_func(g_free);
    words_add_all(words, benchmark->words);
    g_ptr_array_add(words, NULL);
    return words;
}

static const char *name_of(const char *path)
{
    return strrchr(path, '/') + 1;
}

/* A process that was killed in the middle of a dump leaves a temporary file. */
bool recording_is_profile(const char *path)
{
    return g_str_has_prefix(name_of(path), RECORDING_PROFILE) && !strstr(name_of(path), ".tmp");
}

char *recording_dump_of(const char *path)
{
    const char *dash = strchr(name_of(path), '-');
    return dash ? g_strndup(path, dash - path) : g_strdup(path);
}

bool recording_has_lost_process(const GPtrArray *files)
{
    g_autoptr(GHashTable) dumps = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *dump = recording_dump_of(files->pdata[i]);
        if (recording_is_profile(files->pdata[i]))
            g_hash_table_add(dumps, g_strdup(name_of(dump) + strlen(RECORDING_PROFILE)));
    }
    for (guint i = 0; i < files->len; i++) {
        const char *name = name_of(files->pdata[i]);
        if (g_str_has_prefix(name, RECORDING_LOG) &&
            !g_hash_table_contains(dumps, name + strlen(RECORDING_LOG)))
            return true;
    }
    return false;
}

/* Every repeatable run warns that its random numbers are no secret. The manual says that once instead. */
char *recording_read_logs(const GPtrArray *files)
{
    g_autoptr(GString) all = g_string_new(NULL);
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *text = NULL;
        if (g_str_has_prefix(name_of(files->pdata[i]), RECORDING_LOG) &&
            g_file_get_contents(files->pdata[i], &text, NULL, NULL))
            g_string_append(all, text);
    }
    g_autoptr(GRegex) noise = g_regex_new("^==\\d+== (ctrace: in a repeatable run, random.*\n|\n)?",
                                          G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    return g_regex_replace_literal(noise, all->str, -1, 0, "", 0, NULL);
}
