#include "annotate/diff/own_limits.h"

#include <string.h>

/* All that comes before the number. */
static char *subject_of(const char *limit, const struct metric *usual)
{
    size_t length = strlen(limit);
    while (length && !strchr(":=", limit[length - 1]))
        length--;
    return length ? g_strndup(limit, length - 1) : g_strdup(usual->name);
}

char **own_limits_merge(const struct report *report, const struct metric *usual)
{
    GPtrArray *limits = g_ptr_array_new();
    g_autoptr(GHashTable) subjects = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const GPtrArray *own = report->benchmark ? report->benchmark->limits : NULL;
    for (guint i = 0; own && i < own->len; i++) {
        g_hash_table_add(subjects, subject_of(own->pdata[i], usual));
        g_ptr_array_add(limits, own->pdata[i]);
    }
    for (char **limit = report->options->fail_above; limit && *limit; limit++) {
        g_autofree char *subject = subject_of(*limit, usual);
        if (!g_hash_table_contains(subjects, subject))
            g_ptr_array_add(limits, *limit);
    }
    g_ptr_array_add(limits, NULL);
    return (char **)g_ptr_array_free(limits, false);
}
