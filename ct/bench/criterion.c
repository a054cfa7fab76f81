/* Criterion. Each case runs in a process of its own, in the mode for profilers, which keeps no results. The
 * tool ends that mode after a round of two iterations, and counts those (tool/client/timed_loop.c). */
#include <string.h>

#include "bench/benchmark.h"

enum { COUNTED_ITERATIONS = 2 };

/* The framework's filter is one of Rust's regular expressions. */
#define SPECIAL_CHARACTERS "\\.+*?()|[]{}^$"

/* Criterion lists a name of over 100 bytes as its start and "...", but its filter sees the whole name. The
 * cut may fall up to three bytes earlier, at the start of a character. */
static bool is_shortened(const char *name, const char *ending)
{
    g_autofree char *pattern = g_strconcat("^.{97,100}\\.\\.\\.", ending, "$", NULL);
    return g_regex_match_simple(pattern, name, G_REGEX_RAW, 0);
}

static char *filter_for(const char *name)
{
    if (!is_shortened(name, ""))
        return listing_filter("^", name, SPECIAL_CHARACTERS, "$");
    g_autofree char *start = g_strndup(name, strlen(name) - strlen("..."));
    return listing_filter("^", start, SPECIAL_CHARACTERS, ".");
}

/* If a filter matches several cases, the tool counts the first. Criterion lists the others with a number. */
static void add_case(struct listing *listing, const GPtrArray *words, const char *name)
{
    struct benchmark *benchmark = listing_add(listing, name);
    g_autofree char *filter = filter_for(name);
    words_add_all(benchmark->words, words);
    words_add(benchmark->words, (const char *[]){"--bench", "--noplot", "--profile-time", "1", filter, NULL});
    if (is_shortened(name, " #\\d+"))
        benchmark->failure =
            g_strdup("cannot be run alone: its name starts with the same 100 bytes as another");
}

static bool list(struct listing *listing, GError **error)
{
    g_autoptr(GPtrArray) words = listing_words(listing, error);
    g_auto(GStrv) lines =
        words ? listing_ask(listing, words, (const char *[]){"--bench", "--list", NULL}, error) : NULL;
    for (char **line = lines; lines && *line; line++) {
        if (!g_str_has_suffix(*line, ": bench") && !g_str_has_suffix(*line, ": benchmark"))
            continue;
        *strrchr(*line, ':') = '\0';
        add_case(listing, words, *line);
    }
    return lines;
}

/* Without a folder for its results, Criterion would run Cargo to find one. */
static void adjust_environment(const struct benchmark *benchmark G_GNUC_UNUSED, char ***environment)
{
    *environment = g_environ_setenv(*environment, "CRITERION_HOME", "/dev/null", false);
}

static void judge(const struct benchmark *benchmark G_GNUC_UNUSED, struct outcome *outcome)
{
    outcome->iterations = COUNTED_ITERATIONS;
}

/* Before any case, Criterion reads what `gnuplot --version` prints. */
const struct framework criterion_framework = {.measures = "criterion",
                                              .own_child = "*/gnuplot",
                                              .own_input = "*criterion_plot::version*",
                                              .has_timed_loop = true,
                                              .list = list,
                                              .adjust_environment = adjust_environment,
                                              .judge = judge};
