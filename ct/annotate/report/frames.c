/* A profile does not say whose code a function is, so this goes by its paths and by a few well-known names.
 */
#include "annotate/report/frames.h"

#include <string.h>

#include "annotate/report/sources.h"
#include "common/nearest.h"
#include "profile/names.h"
#include "profile/scripts.h"

char *frames_name(const struct function *function, bool full)
{
    bool is_symbol = function->kind == FUNCTION_CODE || function->kind == FUNCTION_INLINED ||
                     scripts_language(function->name);
    return is_symbol && !full ? names_shorten(function->name) : g_strdup(function->name);
}

bool frames_is_own(const struct profile *profile, const struct function *function)
{
    if (profile->script_rank)
        return function->kind == FUNCTION_LABEL || scripts_is_own(profile, function);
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

uint8_t *frames_find_leads(const struct profile *profile, const struct tree *tree, char *const *focus)
{
    g_autofree bool *is_of_interest = g_new0(bool, profile->functions.end);
    bool has_any = false;
    for (uint32_t id = 1; id < profile->functions.end; id++) {
        const struct function *function = profile_function(profile, id);
        is_of_interest[id] = focus ? names_match_focus(focus, function) : frames_is_own(profile, function);
        has_any |= is_of_interest[id];
    }
    for (uint32_t id = 1; id < profile->functions.end && !has_any; id++)
        is_of_interest[id] = strcmp(profile_function(profile, id)->name, "main") == 0;

    uint8_t *leads = g_new0(uint8_t, tree->nodes.end);
    for (uint32_t id = 1; id < tree->nodes.end; id++) {
        const struct node *node = tree_node(tree, id);
        leads[id] = leads[node->parent] >= LEAD_FIRST ? LEAD_BELOW
                    : is_of_interest[node->function]  ? LEAD_FIRST
                                                      : LEAD_NONE;
    }
    for (uint32_t id = tree->nodes.end - 1; id > 0; id--)
        if (leads[id] == LEAD_ABOVE || leads[id] == LEAD_FIRST)
            leads[tree_node(tree, id)->parent] = LEAD_ABOVE;
    return leads;
}

static void find_nearest(Nearest *nearest, const struct profile *profile, bool only_own, GStringChunk *names)
{
    for (uint32_t id = 1; id < profile->functions.end; id++) {
        const struct function *function = profile_function(profile, id);
        if (only_own && !frames_is_own(profile, function))
            continue;
        g_autofree char *name = frames_name(function, false);
        /* A function that the filter dropped matches, and yet is no help. */
        if (strcmp(name, nearest->glob) != 0)
            nearest_consider(nearest, g_string_chunk_insert(names, name));
    }
}

void frames_suggest(const struct profile *profile, const char *pattern, GError **error)
{
    if (!*pattern)
        return;
    g_autoptr(GStringChunk) names = g_string_chunk_new(1 << 14);
    Nearest own = {.glob = pattern}, any = own;
    find_nearest(&own, profile, true, names);
    find_nearest(&any, profile, false, names);
    const Nearest *nearest = own.count && own.best[0].distance <= any.best[0].distance ? &own : &any;
    GString *message = g_string_new((*error)->message);
    for (size_t i = 0; i < nearest->count; i++)
        g_string_append_printf(message, "%s'%s'", i ? " or " : ". Try ", nearest->best[i].name);
    g_free((*error)->message);
    (*error)->message = g_string_free(message, false);
}
