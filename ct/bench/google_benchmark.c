/* Google Benchmark. Each case runs in a process of its own, twice with one iteration unless it asks for more.
 * The tool counts the last of those rounds (tool/client/timed_loop.c), and the framework's JSON report says
 * how many iterations that had. */
#include <json.h>
#include <string.h>

#include "bench/benchmark.h"

/* The framework's filter is an extended regular expression. */
#define SPECIAL_CHARACTERS ".[\\()*+?{|^$"

static bool list(struct listing *listing, GError **error)
{
    /* A program may print lines of its own. They show when it is asked for a list that must be empty. */
    const char *all[] = {"--benchmark_list_tests=true", NULL};
    const char *none[] = {all[0], "--benchmark_filter=^$", NULL};
    g_autoptr(GPtrArray) words = listing_words(listing, error);
    g_auto(GStrv) lines = words ? listing_ask(listing, words, all, error) : NULL;
    g_auto(GStrv) banner = lines ? listing_ask(listing, words, none, error) : NULL;
    for (char **line = lines; banner && *line; line++) {
        if (!**line || g_strv_contains((const char *const *)banner, *line))
            continue;
        /* The last of a repeated flag counts, so the user can override the first two. */
        g_autofree char *filter = listing_filter("--benchmark_filter=^", *line, SPECIAL_CHARACTERS, "$");
        GPtrArray *run = listing_add(listing, *line)->words;
        words_add(run, (const char *[]){words->pdata[0], "--benchmark_min_time=0",
                                        "--benchmark_repetitions=2", NULL});
        for (guint i = 1; i < words->len; i++)
            g_ptr_array_add(run, g_strdup(words->pdata[i]));
        words_add(run,
                  (const char *[]){filter, "--benchmark_out=/dev/fd/3", "--benchmark_out_format=json", NULL});
    }
    return banner;
}

static const char *text_of(struct json_object *run, const char *key)
{
    const char *text = json_object_get_string(json_object_object_get(run, key));
    return text ? text : "";
}

/* A case that reports only aggregates has no line for a round. Its name then says what it asked for. */
static uint64_t iterations_by_name(struct json_object *run)
{
    const char *name = text_of(run, "run_name"), *asked = g_strrstr(name, "/iterations:");
    uint64_t each =
        asked ? g_ascii_strtoull(asked + strlen("/iterations:"), NULL, 10) : !strstr(name, "/min_time:");
    return each * json_object_get_int64(json_object_object_get(run, "threads"));
}

static void judge(const struct benchmark *benchmark G_GNUC_UNUSED, struct outcome *outcome)
{
    if (outcome->failure)
        return;
    struct json_object *report = json_object_from_file(outcome->report);
    struct json_object *runs = json_object_object_get(report, "benchmarks");
    size_t count = json_object_is_type(runs, json_type_array) ? json_object_array_length(runs) : 0;
    for (size_t i = 0; i < count; i++) {
        struct json_object *run = json_object_array_get_idx(runs, i);
        if (json_object_get_boolean(json_object_object_get(run, "error_occurred")))
            outcome_set_failure(outcome,
                                g_strconcat("reported an error: ", text_of(run, "error_message"), NULL));
        outcome->is_skipped |= json_object_get_boolean(json_object_object_get(run, "skipped"));
        if (!g_str_equal(text_of(run, "run_type"), "aggregate"))
            outcome->iterations = json_object_get_int64(json_object_object_get(run, "iterations"));
        else if (!outcome->iterations)
            outcome->iterations = iterations_by_name(run);
    }
    if (!outcome->failure && !outcome->iterations)
        outcome->failure =
            g_strdup(count ? "reports only aggregates, which do not say how many iterations ran"
                           : "did not run: Google Benchmark's report does not have it");
    json_object_put(report);
}

const struct framework google_framework = {
    .measures = "google-benchmark", .has_timed_loop = true, .has_report = true, .list = list, .judge = judge};
