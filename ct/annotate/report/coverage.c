#include "annotate/report/coverage.h"

#include <string.h>

#include "profile/facts.h"

bool coverage_has_end(const struct profile *profile)
{
    g_autoptr(GPtrArray) endings = facts_program_endings(profile), cpus = facts_values(profile, FACT_CPU);
    /* Merged files and other producers' files give no trigger. A recorder that names the CPU would have named
     * the ending too; of any other such file, nothing says that it is partial. */
    for (uint32_t id = 1; id < profile->parts.end; id++) {
        const char *trigger = profile_part(profile, id)->trigger;
        if (*trigger ? strcmp(trigger, "Program termination") == 0 : !cpus->len)
            return true;
    }
    return endings->len || profile_note(profile, NOTE_UNTRACED_EXEC);
}

static gint compare_numbers(gconstpointer left, gconstpointer right)
{
    uint32_t first = *(const uint32_t *)left, second = *(const uint32_t *)right;
    return (first > second) - (first < second);
}

char *coverage_parts(const struct profile *profile)
{
    g_autoptr(GArray) sorted = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t id = 1; id < profile->parts.end; id++)
        g_array_append_vals(sorted, &(uint32_t){MAX(profile_part(profile, id)->number, 1)}, 1);
    g_array_sort(sorted, compare_numbers);
    const uint32_t *numbers = (const uint32_t *)sorted->data;
    uint32_t distinct = 1, first = numbers[0], last = numbers[sorted->len - 1];
    for (guint i = 1; i < sorted->len; i++)
        distinct += numbers[i] != numbers[i - 1];

    if (distinct == last && coverage_has_end(profile))
        return NULL;
    if (distinct == 1)
        return g_strdup_printf("one part (part %u)", first);
    return g_strdup_printf("%u parts (%s %u %s %u)", distinct, distinct == 2 ? "parts" : "from", first,
                           distinct == 2 ? "and" : "to", last);
}
