#include "profile/facts.h"

#include <string.h>

void facts_add(struct profile *profile, const char *name, const char *value)
{
    rows_intern(&profile->facts, &(struct fact){profile_text(profile, name), profile_text(profile, value)});
}

void facts_add_from_header(struct profile *profile)
{
    /* In a merged file, `creator:` names the program that merged it, and records name the recorders. */
    g_autoptr(GPtrArray) recorders = facts_values(profile, FACT_RECORDER);
    if (!recorders->len && *profile->creator)
        facts_add(profile, FACT_RECORDER, profile->creator);
    for (guint index = 0; index < profile->descriptions->len; index++) {
        g_auto(GStrv) halves = g_strsplit(profile->descriptions->pdata[index], " cache:", 2);
        if (!halves[0] || !halves[1] || !*g_strstrip(halves[1]))
            continue;
        g_autofree char *cache = g_strconcat(halves[0], " ", halves[1], NULL);
        facts_add(profile, FACT_CACHE, cache);
    }
}

GPtrArray *facts_values(const struct profile *profile, const char *name)
{
    GPtrArray *values = g_ptr_array_new();
    for (uint32_t id = 1; id < profile->facts.end; id++) {
        const struct fact *fact = rows_at(&profile->facts, id);
        if (strcmp(fact->name, name) == 0)
            g_ptr_array_add(values, (char *)fact->value);
    }
    return values;
}

static bool has_first_process(const struct profile *profile)
{
    g_autoptr(GPtrArray) endings = facts_values(profile, FACT_ENDING);
    return endings->len;
}

GPtrArray *facts_program_endings(const struct profile *profile)
{
    return facts_values(profile, has_first_process(profile) ? FACT_ENDING : FACT_CHILD_ENDING);
}

GPtrArray *facts_child_endings(const struct profile *profile)
{
    return has_first_process(profile) ? facts_values(profile, FACT_CHILD_ENDING) : g_ptr_array_new();
}

char *facts_describe_ending(const char *ending)
{
    if (g_str_has_prefix(ending, ENDING_SIGNAL))
        return g_strconcat("died of ", ending + strlen(ENDING_SIGNAL), NULL);
    if (g_str_has_prefix(ending, ENDING_EXIT))
        return g_strconcat("exited with status ", ending + strlen(ENDING_EXIT), NULL);
    return g_strconcat("ended by ", ending, NULL);
}
