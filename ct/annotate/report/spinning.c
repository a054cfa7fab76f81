/* The runtimes are usually stripped, so their waiting loops cannot be found by name. They are told from the
 * rest by their length: handing out work takes tens or hundreds of instructions a call, and spinning takes
 * many thousands. With more threads than CPUs, GCC's runtime spins only a hundred times, but in functions
 * that call no other, of which the rest are very short. */
#include "annotate/report/spinning.h"

#include <string.h>

enum { LEAST_PER_CALL = 5000, LEAST_PER_LEAF_CALL = 400 };

/* GCC's, LLVM's and Intel's, as libraries and, for when they are linked in, by their functions' prefixes. */
static const char *const libraries[] = {"libgomp.", "libgomp-", "libomp.", "libomp-", "libiomp5", NULL};
static const char *const prefixes[] = {"gomp_", "__kmp_", "kmp_", NULL};

static bool starts_with_any(const char *text, const char *const *starts)
{
    while (*starts && !g_str_has_prefix(text, *starts))
        starts++;
    return *starts;
}

static bool is_in_runtime(const struct profile *profile, uint32_t id)
{
    const struct function *function = profile_function(profile, id);
    const char *path = profile_object(profile, function->object)->path, *slash = strrchr(path, '/');
    return starts_with_any(slash ? slash + 1 : path, libraries) || starts_with_any(function->name, prefixes);
}

uint64_t spinning_in_openmp(const struct profile *profile)
{
    g_autofree bool *is_runtime = g_new0(bool, profile->functions.end);
    bool has_runtime = false;
    for (uint32_t id = 1; id < profile->functions.end; id++)
        has_runtime |= is_runtime[id] = is_in_runtime(profile, id);
    if (!has_runtime)
        return 0;
    g_autofree bool *has_callees = g_new0(bool, profile->contexts.end);
    uint64_t cost = 0;
    for (uint32_t id = profile->contexts.end; --id;) {
        const struct context *context = profile_context(profile, id);
        has_callees[context->parent] = true;
        if (is_runtime[profile_context_function(profile, id)] &&
            context->self[0] / MAX(context->calls, 1) >=
                (has_callees[id] ? LEAST_PER_CALL : LEAST_PER_LEAF_CALL))
            cost += context->self[0];
    }
    return cost;
}
