/* CTest. It describes its tests in JSON, and ctrace_bench runs them as it would: in their folders, with their
 * variables, after what they depend on, and judged by their own rules. */
#include <json.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "bench/benchmark.h"
#include "bench/messages.h"

static size_t length_of(struct json_object *array)
{
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

/* The texts of an array, which belong to it. */
static GPtrArray *texts_of(struct json_object *array)
{
    GPtrArray *texts = g_ptr_array_new();
    for (size_t i = 0; i < length_of(array); i++)
        g_ptr_array_add(texts, (char *)json_object_get_string(json_object_array_get_idx(array, i)));
    return texts;
}

static struct json_object *property(const struct benchmark *test, const char *name)
{
    return json_object_object_get(test->properties, name);
}

/* CTest names a program by its absolute path. The C library reads that name, so its length would make the
 * count depend on where the project was built. */
static char *relative_path(const char *path, const char *folder)
{
    g_autofree char *own_folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
    g_autofree char *from = realpath(folder, NULL), *to = realpath(own_folder, NULL);
    if (!from || !to)
        return g_strdup(path);
    g_auto(GStrv) ups = g_strsplit(from + 1, "/", -1), downs = g_strsplit(to + 1, "/", -1);
    size_t shared = 0;
    while (ups[shared] && g_strcmp0(ups[shared], downs[shared]) == 0)
        shared++;
    GString *relative = g_string_new("./");
    for (char **up = ups + shared; *up; up++)
        g_string_append(relative, "../");
    for (char **down = downs + shared; *down; down++)
        g_string_append_printf(relative, "%s/", *down);
    return g_string_free(g_string_append(relative, name), false);
}

static bool is_inside(const char *path, const char *folder)
{
    g_autofree char *real_path = realpath(path, NULL), *real_folder = realpath(folder, NULL);
    return real_path && real_folder && g_str_has_prefix(real_path, real_folder) &&
           real_path[strlen(real_folder)] == '/';
}

static void describe(struct benchmark *test, struct json_object *described, const char *build_folder)
{
    struct json_object *properties = json_object_object_get(described, "properties");
    test->properties = json_object_new_object();
    for (size_t i = 0; i < length_of(properties); i++) {
        struct json_object *pair = json_object_array_get_idx(properties, i);
        json_object_object_add(test->properties, json_object_get_string(json_object_object_get(pair, "name")),
                               json_object_get(json_object_object_get(pair, "value")));
    }
    const char *folder = json_object_get_string(property(test, "WORKING_DIRECTORY"));
    test->folder = g_canonicalize_filename(folder ? folder : ".", build_folder);
    test->leaves_processes = property(test, "FIXTURES_SETUP");
    test->runs_alone = property(test, "DEPENDS") || property(test, "RESOURCE_LOCK") ||
                       json_object_get_boolean(property(test, "RUN_SERIAL"));

    g_autoptr(GPtrArray) words = texts_of(json_object_object_get(described, "command"));
    words_add_all(test->words, words);
    if (!words->len) {
        test->failure = g_strdup("has no program; build it, and name a configuration if there are several");
    } else if (is_inside(words->pdata[0], build_folder)) {
        g_free(test->words->pdata[0]);
        test->words->pdata[0] = relative_path(words->pdata[0], test->folder);
    }
}

static bool shares_text(struct json_object *array, struct json_object *other)
{
    for (size_t i = 0; i < length_of(array); i++)
        for (size_t j = 0; j < length_of(other); j++)
            if (json_object_equal(json_object_array_get_idx(array, i), json_object_array_get_idx(other, j)))
                return true;
    return false;
}

/* Adds a test to the listing after those that it depends on. CTest has already turned fixtures into such
 * dependencies: a test depends on its set-up, and the clean-up on the test. */
static void put_in_order(struct benchmark *test, GHashTable *by_name, GHashTable *placed, GPtrArray *ordered)
{
    if (!g_hash_table_add(placed, test))
        return;
    g_autoptr(GPtrArray) names = texts_of(property(test, "DEPENDS"));
    for (guint i = 0; i < names->len; i++) {
        struct benchmark *earlier = g_hash_table_lookup(by_name, names->pdata[i]);
        if (!earlier)
            continue;
        put_in_order(earlier, by_name, placed, ordered);
        struct json_object *cleans = property(test, "FIXTURES_CLEANUP");
        if (shares_text(cleans, property(earlier, "FIXTURES_REQUIRED")) ||
            shares_text(cleans, property(earlier, "FIXTURES_SETUP")))
            g_ptr_array_add(earlier->needs, test);
        else
            g_ptr_array_add(test->needs, earlier);
    }
    g_ptr_array_add(ordered, test);
}

static struct json_object *ask_ctest(const struct listing *listing, GPtrArray *words, const char *folder,
                                     GError **error)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(g_free);
    words_add(all, (const char *[]){"ctest", "--show-only=json-v1", NULL});
    for (guint i = 1; i < words->len; i++)
        g_ptr_array_add(all, g_strdup(words->pdata[i]));
    g_ptr_array_add(all, NULL);
    g_autoptr(GString) output = process_capture((struct command){(char **)all->pdata, .folder = folder},
                                                "ctest", listing->timeout, error);
    const char *start = output ? strchr(output->str, '{') : NULL;
    struct json_object *answer = start ? json_tokener_parse(start) : NULL;
    if (output && !answer)
        messages_fail(error, "ctest did not describe the tests of %s; that needs CMake 3.14", folder);
    return answer;
}

static bool list(struct listing *listing, GError **error)
{
    g_autoptr(GPtrArray) words = listing_words(listing, error);
    g_autofree char *folder =
        words ? g_canonicalize_filename(words->pdata[0], listing->source->folder) : NULL;
    g_autofree char *tests_file = words ? g_build_filename(folder, "CTestTestfile.cmake", NULL) : NULL;
    /* In any other folder ctest would find nothing, and leave a log. */
    if (words && !g_file_test(tests_file, G_FILE_TEST_EXISTS))
        return messages_fail(error, "%s is no CMake build folder with tests: it has no CTestTestfile.cmake",
                             folder);
    struct json_object *answer = words ? ask_ctest(listing, words, folder, error) : NULL;
    struct json_object *described = json_object_object_get(answer, "tests");

    g_autoptr(GPtrArray) tests = g_ptr_array_new();
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal),
                          placed = g_hash_table_new(NULL, NULL);
    struct listing unordered = *listing;
    unordered.benchmarks = tests;
    for (size_t i = 0; i < length_of(described); i++) {
        struct json_object *each = json_object_array_get_idx(described, i);
        const char *name = json_object_get_string(json_object_object_get(each, "name"));
        struct benchmark *test = listing_add(&unordered, name);
        describe(test, each, folder);
        g_hash_table_insert(by_name, (char *)name, test);
        if (json_object_get_boolean(property(test, "DISABLED")))
            g_hash_table_add(placed, test);
    }
    for (guint i = 0; i < tests->len; i++)
        put_in_order(tests->pdata[i], by_name, placed, listing->benchmarks);
    json_object_put(answer);
    return answer;
}

/* One entry of ENVIRONMENT_MODIFICATION, NAME=OPERATION:VALUE. */
static void modify(char ***environment, char **unmodified, const char *entry)
{
    g_auto(GStrv) parts = g_regex_split_simple("^([^=]+)=(\\w+):", entry, G_REGEX_RAW, 0);
    if (g_strv_length(parts) < 3)
        return;
    const char *name = parts[1], *operation = parts[2], *value = parts[3] ? parts[3] : "";
    const char *old = g_environ_getenv(*environment, name) ? g_environ_getenv(*environment, name) : "";
    const char *separator = !*old                                   ? ""
                            : g_str_has_prefix(operation, "path_")  ? ":"
                            : g_str_has_prefix(operation, "cmake_") ? ";"
                                                                    : "";
    g_autofree char *changed =
        g_str_has_suffix(operation, "_append")    ? g_strconcat(old, separator, value, NULL)
        : g_str_has_suffix(operation, "_prepend") ? g_strconcat(value, separator, old, NULL)
        : g_str_equal(operation, "reset")         ? g_strdup(g_environ_getenv(unmodified, name))
        : g_str_equal(operation, "set")           ? g_strdup(value)
                                                  : NULL;
    *environment = changed ? g_environ_setenv(*environment, name, changed, true)
                           : g_environ_unsetenv(*environment, name);
}

static void adjust_environment(const struct benchmark *test, char ***environment)
{
    g_autoptr(GPtrArray) assignments = texts_of(property(test, "ENVIRONMENT")),
                         modifications = texts_of(property(test, "ENVIRONMENT_MODIFICATION"));
    for (guint i = 0; i < assignments->len; i++)
        environment_set(environment, assignments->pdata[i]);
    g_auto(GStrv) unmodified = g_strdupv(*environment);
    for (guint i = 0; i < modifications->len; i++)
        modify(environment, unmodified, modifications->pdata[i]);
}

static bool any_matches(struct json_object *expressions, const char *output)
{
    g_autoptr(GPtrArray) texts = texts_of(expressions);
    for (guint i = 0; i < texts->len; i++)
        if (g_regex_match_simple(texts->pdata[i], output, G_REGEX_RAW | G_REGEX_DOTALL, 0))
            return true;
    return false;
}

static void judge(const struct benchmark *test, struct outcome *outcome)
{
    if (!WIFEXITED(outcome->status))
        return;
    struct json_object *skip_code = property(test, "SKIP_RETURN_CODE"),
                       *pass = property(test, "PASS_REGULAR_EXPRESSION");
    outcome->is_skipped = (skip_code && json_object_get_int(skip_code) == WEXITSTATUS(outcome->status)) ||
                          any_matches(property(test, "SKIP_REGULAR_EXPRESSION"), outcome->output);
    if (pass)
        outcome_set_failure(outcome, any_matches(pass, outcome->output)
                                         ? NULL
                                         : g_strdup("did not print its PASS_REGULAR_EXPRESSION"));
    if (any_matches(property(test, "FAIL_REGULAR_EXPRESSION"), outcome->output))
        outcome_set_failure(outcome, g_strdup("printed its FAIL_REGULAR_EXPRESSION"));
    if (json_object_get_boolean(property(test, "WILL_FAIL")))
        outcome_set_failure(outcome, outcome->failure ? NULL : g_strdup("passed, but has WILL_FAIL"));
}

const struct framework ctest_framework = {.measures = "tests",
                                          .keeps_output = true,
                                          .list = list,
                                          .adjust_environment = adjust_environment,
                                          .judge = judge};
