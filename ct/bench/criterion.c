/* Criterion. Each case runs in a process of its own, in the mode for profilers, which keeps no results. The
 * tool ends that mode after a round of two iterations, and counts those (tool/client/timed_loop.c). */
#include <string.h>

#include "bench/benchmark.h"

enum { COUNTED_ITERATIONS = 2 };

/* The framework's filter is one of Rust's regular expressions. */
#define SPECIAL_CHARACTERS "\\.+*?()|[]{}^$"

static bool list(struct listing *listing, GError **error)
{
    g_autoptr(GPtrArray) words = listing_words(listing, error);
    g_auto(GStrv) lines =
        words ? listing_ask(listing, words, (const char *[]){"--bench", "--list", NULL}, error) : NULL;
    for (char **line = lines; lines && *line; line++) {
        if (!g_str_has_suffix(*line, ": bench") && !g_str_has_suffix(*line, ": benchmark"))
            continue;
        *strrchr(*line, ':') = '\0';
        g_autofree char *filter = listing_filter("", *line, SPECIAL_CHARACTERS);
        GPtrArray *run = listing_add(listing, *line)->words;
        words_add_all(run, words);
        words_add(run, (const char *[]){"--bench", "--noplot", "--profile-time", "1", filter, NULL});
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

const struct framework criterion_framework = {.measures = "criterion",
                                              .has_timed_loop = true,
                                              .list = list,
                                              .adjust_environment = adjust_environment,
                                              .judge = judge};
