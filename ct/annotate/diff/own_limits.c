#include "annotate/diff/own_limits.h"

#include "profile/suite/suite.h"

char **own_limits_merge(const struct report *report, const struct metric *usual)
{
    GPtrArray *limits = g_ptr_array_new();
    g_autoptr(GHashTable) subjects = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const GPtrArray *own = report->benchmark ? report->benchmark->limits : NULL;
    for (guint i = 0; own && i < own->len; i++) {
        g_hash_table_add(subjects, suite_limit_subject(own->pdata[i], usual->name));
        g_ptr_array_add(limits, own->pdata[i]);
    }
    for (char **limit = report->options->fail_above; limit && *limit; limit++) {
        g_autofree char *subject = suite_limit_subject(*limit, usual->name);
        if (!g_hash_table_contains(subjects, subject))
            g_ptr_array_add(limits, *limit);
    }
    g_ptr_array_add(limits, NULL);
    return (char **)g_ptr_array_free(limits, false);
}
