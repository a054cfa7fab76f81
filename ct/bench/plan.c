#include "bench/plan.h"

#include <string.h>

#include "bench/messages.h"
#include "profile/suite/suite.h"

/* A short --timeout is meant for the benchmarks, not for the program that lists them. */
enum { LISTING_SECONDS = 60 };

static const struct framework *const frameworks[] = {[SOURCE_COMMAND] = &command_framework,
                                                     [SOURCE_GOOGLE] = &google_framework,
                                                     [SOURCE_CRITERION] = &criterion_framework,
                                                     [SOURCE_CTEST] = &ctest_framework};

static void add_settings(struct settings *settings, const struct settings *more)
{
    if (more->timeout)
        settings->timeout = more->timeout;
    words_add_all(settings->environment, more->environment);
    words_add_all(settings->recording, more->recording);
}

/* Whether a section that has only settings names this benchmark or region. */
static bool names(const struct source *section, const char *name)
{
    return section->kind == SOURCE_NONE && options_glob_matches(section->name, name);
}

/* Whether it names all that a source could list, as [*] does. */
static bool names_all(const struct source *section, const struct source *source)
{
    g_autofree char *prefix = source->name ? g_strconcat(source->name, "/", NULL) : g_strdup("");
    return names(section, prefix) && g_str_has_suffix(section->name, "*");
}

/* The settings of the benchmark with this name or, with no name, those for listing its source. */
static struct settings settings_for(const struct options *options, const struct source *own, const char *name)
{
    struct settings settings;
    settings_init(&settings);
    add_settings(&settings, &options->settings);
    for (guint i = 0; i < options->sources->len; i++) {
        struct source *section = options->sources->pdata[i];
        if (section != own && !(name ? names(section, name) : names_all(section, own)))
            continue;
        add_settings(&settings, &section->settings);
        section->has_matched_run |= name != NULL;
    }
    return settings;
}

static gboolean have_one_subject(gconstpointer limit, gconstpointer other)
{
    g_autofree char *first = suite_limit_subject(limit, "Ir"), *second = suite_limit_subject(other, "Ir");
    return g_str_equal(first, second);
}

void plan_add_limits(GPtrArray *limits, const struct options *options, const struct benchmark *benchmark,
                     const char *name)
{
    for (guint i = 0; i < options->sources->len; i++) {
        struct source *section = options->sources->pdata[i];
        if (section != benchmark->source && !names(section, benchmark->name) && !names(section, name))
            continue;
        section->has_matched_result = true;
        for (guint earlier = limits->len; earlier-- > 0;)
            if (g_ptr_array_find_with_equal_func(section->settings.limits, limits->pdata[earlier],
                                                 have_one_subject, NULL))
                g_ptr_array_remove_index(limits, earlier);
        words_add_all(limits, section->settings.limits);
    }
}

static char **make_environment(const struct options *options, const struct framework *framework,
                               const struct settings *settings, const struct benchmark *benchmark)
{
    /* These two variables decide which programs and libraries are found, so they are always passed on. */
    static const char *const kept[] = {"PATH", "LD_LIBRARY_PATH"};
    char **environment = options->keeps_environment ? g_get_environ() : g_new0(char *, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
        if (g_getenv(kept[i]))
            environment = g_environ_setenv(environment, kept[i], g_getenv(kept[i]), true);
    /* A case can ask to be run just once. No earlier round then takes the cost of lazy binding, so the
     * dynamic linker must bind everything at the start. */
    if (framework->has_timed_loop)
        environment = g_environ_setenv(environment, "LD_BIND_NOW", "1", true);
    for (guint i = 0; i < settings->environment->len; i++)
        environment_set(&environment, settings->environment->pdata[i]);
    if (framework->adjust_environment && (benchmark || framework->has_timed_loop))
        framework->adjust_environment(benchmark, &environment);
    return environment;
}

static bool list_source(const struct options *options, const struct source *source, GPtrArray *benchmarks,
                        GError **error)
{
    const struct framework *framework = frameworks[source->kind];
    struct settings settings = settings_for(options, source, NULL);
    g_auto(GStrv) environment = make_environment(options, framework, &settings, NULL);
    struct listing listing = {source, framework, benchmarks, environment,
                              MAX(settings.timeout, LISTING_SECONDS)};
    guint before = benchmarks->len;
    bool is_listed = framework->list(&listing, error) &&
                     (benchmarks->len > before || messages_fail(error, "%s has no benchmarks", source->text));
    if (!is_listed && source->place)
        g_prefix_error(error, "%s: ", source->place);
    return is_listed;
}

bool plan_keeps(const struct options *options, const char *name)
{
    for (guint i = 0; i < options->filters->len; i++)
        if (options_glob_matches(options->filters->pdata[i], name))
            return true;
    return !options->filters->len;
}

/* A program's regions are known only once it has run, so a filter that starts with NAME/ runs it too. */
static bool may_be_kept(const struct options *options, const struct benchmark *benchmark)
{
    g_autofree char *prefix = g_strconcat(benchmark->name, "/", NULL);
    for (guint i = 0; i < options->filters->len && !benchmark->framework->has_timed_loop; i++)
        if (g_str_has_prefix(options->filters->pdata[i], prefix))
            return true;
    return plan_keeps(options, benchmark->name);
}

/* The shard follows from the name alone, so a benchmark stays in its shard when others come and go. */
static uint32_t shard_of(const struct benchmark *benchmark, uint32_t count)
{
    return benchmark_hash(benchmark) % count + 1;
}

static void mark_needed(struct benchmark *benchmark)
{
    if (benchmark->is_needed)
        return;
    benchmark->is_needed = true;
    for (guint i = 0; i < benchmark->needs->len; i++)
        mark_needed(benchmark->needs->pdata[i]);
}

/* Returns whether the filter keeps any, in whichever shard. */
static bool choose(const struct options *options, GPtrArray *listed)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    bool keeps_any = false;
    for (guint i = 0; i < listed->len; i++) {
        struct benchmark *benchmark = listed->pdata[i],
                         *namesake = g_hash_table_lookup(by_name, benchmark->name);
        benchmark->settings = settings_for(options, benchmark->source, benchmark->name);
        if (namesake) {
            namesake->failure =
                g_strdup(namesake->source == benchmark->source
                             ? "shares its name with another case, so neither can be run alone"
                             : "is in two sources; give each a section in a suite file");
            continue;
        }
        g_hash_table_insert(by_name, benchmark->name, benchmark);
        bool is_kept = may_be_kept(options, benchmark);
        keeps_any |= is_kept;
        benchmark->is_chosen = is_kept && shard_of(benchmark, options->shard_count) == options->shard;
        if (benchmark->is_chosen)
            mark_needed(benchmark);
    }
    return keeps_any;
}

GPtrArray *plan_make(const struct options *options, bool is_base, GError **error)
{
    g_autoptr(GPtrArray) listed = g_ptr_array_new();
    for (guint i = 0; i < options->sources->len; i++) {
        const struct source *source = options->sources->pdata[i];
        g_autoptr(GError) failure = NULL;
        if (!source->kind || list_source(options, source, listed, &failure))
            continue;
        if (!is_base || !process_wait(0, NULL)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return NULL;
        }
        messages_warn("in the base, %s", failure->message);
    }
    if (!choose(options, listed) && !is_base) {
        messages_fail(error, "--filter=%s matches no benchmark; a glob must match a whole name, such as '%s'",
                      (char *)options->filters->pdata[0], ((struct benchmark *)listed->pdata[0])->name);
        return NULL;
    }
    GPtrArray *needed = g_ptr_array_new();
    for (guint i = 0; i < listed->len; i++) {
        struct benchmark *benchmark = listed->pdata[i];
        if (!benchmark->is_needed)
            continue;
        benchmark->environment =
            make_environment(options, benchmark->framework, &benchmark->settings, benchmark);
        g_ptr_array_add(needed, benchmark);
    }
    return needed;
}

void plan_warn_of_unmatched_sections(const struct options *options)
{
    /* After a partial run, a section may be for a region of a program that was left out. */
    bool ran_all = !options->filters->len && options->shard_count == 1;
    for (guint i = 0; i < options->sources->len; i++) {
        const struct source *section = options->sources->pdata[i];
        if (section->kind || section->has_matched_run)
            continue;
        if (section->has_matched_result && settings_affect_run(&section->settings))
            messages_warn(
                "%s: [%s] matches only regions, so only its limits apply; give the other settings to "
                "their program",
                section->place, section->name);
        else if (!section->has_matched_result && ran_all)
            messages_warn("%s: [%s] has nothing to run, and matches no benchmark", section->place,
                          section->name);
    }
}
