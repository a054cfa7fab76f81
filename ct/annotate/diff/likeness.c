/* A fact that one side does not state, as in a file from an older recorder, counts as no difference. */
#include "annotate/diff/likeness.h"

#include <string.h>

#include "annotate/report/coverage.h"
#include "profile/facts.h"

enum { MOST_LISTED = 8 };

/* The events whose counts depend on the simulated caches. Reads, writes and branches do not. */
static const char *const cache_events[] = {"I1mr",    "D1mr",    "D1mw",    "ILmr",    "DLmr",  "DLmw",
                                           "I2mr",    "D2mr",    "D2mw",    "ILdmr",   "DLdmr", "DLdmw",
                                           "AcCost1", "SpLoss1", "AcCost2", "SpLoss2", NULL};

/* No program is meant to end by one of these signals, whereas a server may well be stopped with SIGTERM. */
static const char *const crashes[] = {"SIGABRT", "SIGBUS", "SIGFPE",  "SIGILL",
                                      "SIGSEGV", "SIGSYS", "SIGTRAP", NULL};

static bool contains(GPtrArray *texts, const char *text)
{
    return g_ptr_array_find_with_equal_func(texts, text, g_str_equal, NULL);
}

/* The texts that `others` lacks, joined into one. */
static char *join_missing(GPtrArray *texts, GPtrArray *others, const char *separator)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < others->len; i++)
        g_hash_table_add(seen, others->pdata[i]);
    GString *joined = g_string_new(NULL);
    for (guint i = 0, count = 0; i < texts->len && count <= MOST_LISTED; i++)
        if (g_hash_table_add(seen, texts->pdata[i]))
            g_string_append_printf(joined, "%s%s", joined->len ? separator : "",
                                   count++ < MOST_LISTED ? (char *)texts->pdata[i] : "...");
    return g_string_free(joined, false);
}

/* Something that both sides should have in common, as a set of texts. */
struct trait {
    const char *plural, *separator;
    GPtrArray *(*values)(const struct report *report);
};

/* "the caches differ (old: ...; new: ...)", or NULL if they do not. */
static char *difference(const struct report *report, const struct trait *trait)
{
    g_autoptr(GPtrArray) old = trait->values(report->old), new = trait->values(report);
    g_autofree char *only_old = join_missing(old, new, trait->separator),
                    *only_new = join_missing(new, old, trait->separator);
    if (!old->len || !new->len || (!*only_old && !*only_new))
        return NULL;
    if (!*only_old || !*only_new)
        return g_strdup_printf("the %s differ (only %s: %s)", trait->plural, *only_old ? "old" : "new",
                               *only_old ? only_old : only_new);
    return g_strdup_printf("the %s differ (old: %s; new: %s)", trait->plural, only_old, only_new);
}

/* The two builds are usually in different folders, so the program's folder is left out. */
static GPtrArray *commands(const struct report *report)
{
    GPtrArray *values = g_ptr_array_new();
    for (uint32_t id = 1; id < report->profile->inputs.end; id++) {
        const char *command = profile_input(report->profile, id)->command;
        const char *slash = g_strrstr_len(command, (gssize)strcspn(command, " "), "/");
        if (*command)
            g_ptr_array_add(values, (char *)(slash ? slash + 1 : command));
    }
    return values;
}

static GPtrArray *cpu_features(const struct report *report)
{
    GPtrArray *features = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) cpus = facts_values(report->profile, FACT_CPU);
    for (guint i = 0; i < cpus->len; i++) {
        g_autofree char **words = g_strsplit(cpus->pdata[i], " ", -1);
        for (char **word = words; *word; word++)
            g_ptr_array_add(features, *word);
    }
    return features;
}

static GPtrArray *recorders(const struct report *report)
{
    return facts_values(report->profile, FACT_RECORDER);
}

static GPtrArray *caches(const struct report *report)
{
    return facts_values(report->profile, FACT_CACHE);
}

static GPtrArray *prefetching(const struct report *report)
{
    return facts_values(report->profile, FACT_PREFETCH);
}

/* A recorder that states the CPU would also have said if the run was repeatable. */
static GPtrArray *repeatability(const struct report *report)
{
    GPtrArray *settings = facts_values(report->profile, FACT_REPEATABLE);
    g_autoptr(GPtrArray) cpus = facts_values(report->profile, FACT_CPU);
    if (!settings->len && cpus->len)
        g_ptr_array_add(settings, (char *)"no");
    return settings;
}

static GPtrArray *time_units(const struct report *report)
{
    GPtrArray *values = g_ptr_array_new();
    const GPtrArray *definitions = report->profile->definitions;
    for (guint i = 0; i < definitions->len; i++)
        if (g_str_has_prefix(definitions->pdata[i], "sysTime : "))
            g_ptr_array_add(values, (char *)definitions->pdata[i] + strlen("sysTime : "));
    return values;
}

/* A difference in a trait forbids a gate on any of its `events`. */
static const struct {
    struct trait trait;
    const char *const *events;
} traits[] = {
    {{"commands", ", ", commands}, NULL},
    {{"CPU's features", " ", cpu_features}, NULL},
    {{"versions of the recorder", ", ", recorders}, NULL},
    {{"settings of --repeatable", ", ", repeatability}, NULL},
    {{"simulated caches", " and ", caches}, cache_events},
    {{"settings of --simulate-hwpref", ", ", prefetching}, cache_events},
    {{"units of time", ", ", time_units}, (const char *const[]){"sysTime", NULL}},
};

void likeness_add_notes(GPtrArray *sentences, const struct report *report)
{
    for (size_t i = 0; i < G_N_ELEMENTS(traits); i++) {
        g_autofree char *text = difference(report, &traits[i].trait);
        if (text)
            g_ptr_array_add(sentences, g_strdup_printf("%c%s.", g_ascii_toupper(*text), text + 1));
    }
}

static bool depends_on(const struct profile *profile, const struct metric *metric, const char *const *events)
{
    for (uint32_t event = 0; events && event < profile->event_count; event++)
        if (metric->weights[event] && g_strv_contains(events, profile->events[event]))
            return true;
    return false;
}

/* One side's endings, and what to call it. */
struct side {
    const char *name;
    GPtrArray *program, *children;
};

static bool is_crash(const char *ending)
{
    return g_str_has_prefix(ending, ENDING_SIGNAL) &&
           g_strv_contains(crashes, ending + strlen(ENDING_SIGNAL));
}

/* The first failure among `endings` that `others` lacks. If the other side's are unknown, only a crash
 * counts. */
static const char *unshared_failure(GPtrArray *endings, GPtrArray *others, bool are_known)
{
    for (guint i = 0; i < endings->len; i++) {
        const char *ending = endings->pdata[i];
        if (strcmp(ending, ENDING_SUCCESS) != 0 && (are_known ? !contains(others, ending) : is_crash(ending)))
            return ending;
    }
    return NULL;
}

/* How `side` failed in a way that `other` did not, or NULL. */
static char *unshared_ending(const struct side *side, const struct side *other)
{
    bool is_known = other->program->len;
    const char *own = unshared_failure(side->program, other->program, is_known);
    const char *child = unshared_failure(side->children, other->children, is_known);
    if (!own && !child)
        return NULL;
    g_autofree char *what = facts_describe_ending(own ? own : child);
    if (!own)
        return g_strdup_printf("a child process %s only in the %s run", what, side->name);
    g_autofree char *instead = is_known ? facts_describe_ending(other->program->pdata[0]) : NULL;
    return instead
               ? g_strdup_printf("the %s run %s, but the %s one %s", side->name, what, other->name, instead)
               : g_strdup_printf("the %s run %s", side->name, what);
}

static char *different_ending(const struct report *report)
{
    g_autoptr(GPtrArray) old_program = facts_program_endings(report->old->profile),
                         old_children = facts_child_endings(report->old->profile),
                         new_program = facts_program_endings(report->profile),
                         new_children = facts_child_endings(report->profile);
    struct side old = {"old", old_program, old_children}, new = {"new", new_program, new_children};
    char *text = unshared_ending(&new, &old);
    if (!text)
        text = unshared_ending(&old, &new);
    /* A run that is killed from outside writes no last part, and so cannot say that it was. */
    g_autofree char *old_parts = coverage_parts(report->old->profile);
    if (!text && old_program->len && !old_parts && !coverage_has_end(report->profile))
        text = g_strdup("the new profile lacks the end of its run, which was killed, is still going on or is "
                        "in another file");
    return text;
}

bool likeness_allows_gate(const struct report *report, const struct metric *metric, GError **error)
{
    g_autofree char *reason = different_ending(report);
    for (size_t i = 0; i < G_N_ELEMENTS(traits) && !reason; i++)
        if (depends_on(report->profile, metric, traits[i].events))
            reason = difference(report, &traits[i].trait);
    if (reason)
        report_fail(error, "cannot judge %s: %s", metric->name, reason);
    return !reason;
}
