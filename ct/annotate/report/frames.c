/* A profile does not say whose code a function is, so this goes by its paths and by a few well-known names.
 */
#include "annotate/report/frames.h"

#include <string.h>

#include "annotate/text/names.h"
#include "annotate/report/sources.h"

enum { MOST_SUGGESTIONS = 3 };

char *frames_name(const struct function *function, bool full)
{
    bool is_symbol = function->kind == FUNCTION_CODE || function->kind == FUNCTION_INLINED;
    return is_symbol && !full ? names_shorten(function->name) : g_strdup(function->name);
}

bool frames_is_own(const struct profile *profile, const struct function *function)
{
    return function->kind == FUNCTION_LABEL ||
           (function->file && !sources_is_system(profile_file(profile, function->file)) &&
            !sources_is_system(profile_object(profile, function->object)->path));
}

bool frames_is_start_up(const struct profile *profile, const struct function *function)
{
    static const char *const names[] = {"_start",
                                        "__libc_start_main",
                                        "__libc_start_main_impl",
                                        "__libc_start_call_main",
                                        "clone",
                                        "clone3",
                                        "start_thread",
                                        NULL};
    return (g_strv_contains(names, function->name) && !frames_is_own(profile, function)) ||
           strstr(function->name, "__rust_begin_short_backtrace");
}

bool *frames_find_start_up(const struct profile *profile, const struct tree *tree)
{
    g_autofree bool *functions = g_new0(bool, profile->functions.end);
    for (uint32_t id = 1; id < profile->functions.end; id++)
        functions[id] = frames_is_start_up(profile, profile_function(profile, id));
    bool *nodes = g_new0(bool, tree->nodes.end);
    for (uint32_t id = 1; id < tree->nodes.end; id++) {
        const struct node *node = tree_node(tree, id);
        nodes[id] =
            functions[node->function] || (nodes[node->parent] && node->flags & NODE_INLINED &&
                                          !frames_is_own(profile, profile_function(profile, node->function)));
    }
    return nodes;
}

/* The user's own names come first, and then the shortest. */
static gint compare_suggestions(gconstpointer left, gconstpointer right, gpointer own)
{
    bool a_is_own = g_hash_table_lookup(own, left), b_is_own = g_hash_table_lookup(own, right);
    size_t a = strlen(left), b = strlen(right);
    if (a_is_own != b_is_own)
        return b_is_own - a_is_own;
    return a != b ? (a > b) - (a < b) : strcmp(left, right);
}

void frames_suggest(const struct profile *profile, const char *pattern, GError **error)
{
    g_autofree char *wanted = g_ascii_strdown(pattern, -1);
    g_autoptr(GHashTable) near = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (uint32_t id = 1; *wanted && id < profile->functions.end; id++) {
        const struct function *function = profile_function(profile, id);
        g_autofree char *name = frames_name(function, false);
        g_autofree char *lower = g_ascii_strdown(name, -1);
        if (strstr(lower, wanted) && strcmp(name, pattern) != 0)
            g_hash_table_insert(near, g_steal_pointer(&name),
                                GINT_TO_POINTER(frames_is_own(profile, function)));
    }
    g_autoptr(GList) names = g_list_sort_with_data(g_hash_table_get_keys(near), compare_suggestions, near);
    GString *message = g_string_new((*error)->message);
    int count = 0;
    for (const GList *name = names; name && count < MOST_SUGGESTIONS; name = name->next)
        g_string_append_printf(message, "%s'%s'", count++ ? " or " : ". Try ", (char *)name->data);
    g_free((*error)->message);
    (*error)->message = g_string_free(message, false);
}
