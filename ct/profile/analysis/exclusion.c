#include "profile/analysis/exclusion.h"

#include <inttypes.h>

#include "profile/names.h"

static void warn_of_shared_cost(struct analysis *analysis, const bool *is_excluded)
{
    struct profile *profile = analysis->profile;
    const struct analysis_state *state = analysis->state;
    g_autofree bool *is_inside = rows_allocate(profile->scopes.end, sizeof *is_inside);
    for (uint32_t id = 1; id < profile->scopes.end; id++) {
        const struct scope *scope = profile_scope(profile, id);
        is_inside[id] = is_inside[scope->parent] || is_excluded[scope->function];
    }
    uint64_t kept = 0;
    for (uint32_t id = 1; id < state->shared_costs.end; id++) {
        const struct shared_cost *shared = rows_at(&state->shared_costs, id);
        kept += is_inside[shared->scope] && !is_excluded[shared->function] ? shared->costs[0] : 0;
    }
    if (kept)
        profile_warn(profile,
                     "--exclude keeps up to %" PRIu64 " %s of inlined code that was counted together for "
                     "several paths; excluding a real function is exact",
                     kept, profile->events[0]);
}

static void warn_of_folded_cost(struct profile *profile, const bool *is_excluded)
{
    uint64_t kept = 0;
    for (uint32_t id = 1; id < profile->folded_edges.end; id++) {
        const struct folded_edge *folded = rows_at(&profile->folded_edges, id);
        const uint64_t *outer = folded->costs + profile->event_count;
        kept += is_excluded[profile_edge(profile, folded->edge)->callee] ? outer[0] : 0;
    }
    if (kept)
        profile_warn(profile,
                     "--exclude keeps up to %" PRIu64 " %s that is in folded paths; record with a higher "
                     "--max-contexts",
                     kept, profile->events[0]);
}

bool *exclusion_find(struct analysis *analysis)
{
    struct profile *profile = analysis->profile;
    bool *is_excluded = rows_allocate(profile->functions.end, sizeof *is_excluded);
    if (!analysis->filter.exclude)
        return is_excluded;
    for (uint32_t id = 1; id < profile->functions.end; id++)
        is_excluded[id] = names_match_focus(analysis->filter.exclude, profile_function(profile, id));
    warn_of_shared_cost(analysis, is_excluded);
    warn_of_folded_cost(profile, is_excluded);
    return is_excluded;
}
