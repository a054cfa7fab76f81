#include "annotate/report/advice.h"

#include "annotate/report/sources.h"
#include "profile/paths.h"

static bool is_packaged(const char *path)
{
    static const char *const folders[] = {"/usr/bin/", "/usr/sbin/", "/usr/libexec/", "/bin/", "/sbin/"};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++)
        if (g_str_has_prefix(path, folders[i]))
            return true;
    return sources_is_system(path);
}

static char *advice_for_object(const struct object *object, const char *debug_flags)
{
    const char *name = paths_base_name(object->path);
    if (!*object->path || *object->path == '<')
        return NULL;
    if (!is_packaged(object->path))
        return g_strdup_printf("For the lines of %s, build with %s.", name, debug_flags);
    if (!*object->build_id)
        return g_strdup_printf("For the names and lines of %s, install its debug package.", name);
    return g_strdup_printf(
        "For the names and lines of %s, install its debug package, or set DEBUGINFOD_URLS. Its "
        "build-id is %s.",
        name, object->build_id);
}

char *advice_for_function(const struct profile *profile, uint32_t function)
{
    return advice_for_object(profile_object(profile, profile_function(profile, function)->object), "-g");
}

/* Every Rust program starts through this function. */
static bool is_rust_program(const struct profile *profile, uint32_t object)
{
    for (uint32_t id = 1; id < profile->functions.end; id++)
        if (profile_function(profile, id)->object == object &&
            g_str_has_prefix(profile_function(profile, id)->name, "std::rt::lang_start_internal"))
            return true;
    return false;
}

char *advice_for_costliest(struct analysis *analysis, const struct metric *metric, uint64_t least)
{
    const struct profile *profile = analysis->profile;
    const struct cost_table *functions = analysis_functions(analysis);
    g_autofree uint64_t *costs = g_new0(uint64_t, profile->objects.end);
    uint32_t costliest = 0;
    for (const struct cost_row *row = functions->rows; row < functions->rows + functions->count; row++) {
        const struct function *function = profile_function(profile, row->id);
        if (function->line || function->kind != FUNCTION_CODE)
            continue;
        costs[function->object] += metric_value(metric, row->self);
        if (costs[function->object] > costs[costliest])
            costliest = function->object;
    }
    if (costs[costliest] <= least)
        return NULL;
    return advice_for_object(
        profile_object(profile, costliest),
        is_rust_program(profile, costliest) ? "-g, or with debug = true in its Cargo profile" : "-g");
}
