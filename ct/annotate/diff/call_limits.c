/* Functions are joined by their names without what differs from build to build, so a clone counts with its
 * original, and overloads are judged one by one. */
#include "annotate/diff/call_limits.h"

#include "profile/analysis/per_call.h"
#include "profile/names.h"

static enum per_call_figure find_figure(const char *text)
{
    g_autofree char *word = g_strndup(text, strcspn(text, ":"));
    enum per_call_figure figure = 0;
    while (figure < PER_CALL_FIGURES && strcmp(word, per_call_figure_name(figure)) != 0)
        figure++;
    return figure;
}

bool call_limits_are_meant(const char *text)
{
    return find_figure(text) < PER_CALL_FIGURES;
}

static char *lasting_name(const char *name)
{
    uint8_t *parts = names_parse(name);
    symbol_select(name, parts, ~(unsigned)(SYMBOL_BUILD | SYMBOL_CLONE), (char *)parts);
    return (char *)parts;
}

static gint compare_names(gconstpointer left, gconstpointer right, gpointer unused G_GNUC_UNUSED)
{
    return strcmp(left, right);
}

/* Maps the name of each matching function that ran to its calls in `list`, or to NULL if it was not traced.
 */
static GTree *by_name(const struct report *side, char *pattern, const GPtrArray *list)
{
    GTree *tree = g_tree_new_full(compare_names, NULL, g_free, NULL);
    g_autofree struct per_call **traced = g_new0(struct per_call *, side->profile->functions.end);
    for (guint i = 0; i < list->len; i++)
        traced[((struct per_call *)list->pdata[i])->function] = list->pdata[i];
    for (uint32_t id = 1; id < side->profile->functions.end; id++) {
        const struct function *function = profile_function(side->profile, id);
        if (function->kind == FUNCTION_INLINED)
            continue;
        g_autofree char *name = lasting_name(function->name);
        if (!names_match((char *[]){pattern, NULL}, function) &&
            !names_match((char *[]){pattern, NULL}, &(struct function){.name = name}))
            continue;
        struct per_call *first = g_tree_lookup(tree, name);
        if (!first)
            g_tree_insert(tree, g_steal_pointer(&name), traced[id]);
        else if (traced[id])
            per_call_add(first, traced[id]);
    }
    return tree;
}

GArray *call_limits_find(const struct report *report, const char *text, GError **error)
{
    enum per_call_figure figure = find_figure(text);
    const char *start = strchr(text, ':'), *end = strrchr(text, ':');
    if (start == end) {
        report_fail(error, "--fail-above=%s needs a function, as in %s:FUNCTION:2%%", text,
                    per_call_figure_name(figure));
        return NULL;
    }
    if (report->options->exclude) {
        report_fail(error, "single calls are measured whole, so a limit on them takes no --exclude");
        return NULL;
    }
    g_autofree char *pattern = g_strndup(start + 1, end - start - 1);
    g_autoptr(GPtrArray) old_list = per_call_list(report->old->analysis),
                         new_list = per_call_list(report->analysis);
    g_autoptr(GTree) old = by_name(report->old, pattern, old_list), new = by_name(report, pattern, new_list);
    g_autoptr(GArray) limits = g_array_new(false, false, sizeof(struct call_limit));
    for (GTreeNode *node = g_tree_node_first(new); node; node = g_tree_node_next(node)) {
        const char *name = g_tree_node_key(node);
        void *before, *after = g_tree_node_value(node);
        if (!g_tree_lookup_extended(old, name, NULL, &before) || (!before && !after))
            continue;
        if (!before || !after) {
            report_fail(error, "cannot judge the calls of %s: the %s run did not trace them", name,
                        before ? "new" : "old");
            return NULL;
        }
        struct call_limit limit = {profile_text(report->profile, name), per_call_figure_name(figure),
                                   per_call_figure(before, figure), per_call_figure(after, figure)};
        g_array_append_val(limits, limit);
    }
    if (limits->len)
        return g_steal_pointer(&limits);
    bool has_run = g_tree_nnodes(old) || g_tree_nnodes(new);
    g_set_error(
        error, PROFILE_ERROR, has_run ? 0 : PROFILE_ERROR_NO_MATCH,
        "no function that matches '%s' was traced in both runs; record them with --trace-calls%s", pattern,
        analysis_is_filtered(report->analysis) ? ", and do not hide it or focus on another function" : "");
    return NULL;
}
