/* Makes each tree and table when it is first asked for, and keeps it. */
#include "profile/analysis/analysis.h"

#include "profile/analysis/expand.h"
#include "profile/analysis/filter.h"
#include "profile/analysis/flat.h"
#include "profile/analysis/tally.h"
#include "profile/names.h"

static uint32_t add_placeholder(struct profile *profile, const char *name)
{
    struct function function = {.name = profile_text(profile, name), .kind = FUNCTION_PLACEHOLDER};
    return profile_intern_function(profile, &function);
}

struct analysis *analysis_new(struct profile *profile, const struct filter *filter, GError **error)
{
    struct analysis *analysis = g_new0(struct analysis, 1);
    struct analysis_state *state = analysis->state = g_new0(struct analysis_state, 1);
    size_t costs_size = profile->event_count * sizeof(uint64_t);
    analysis->profile = profile;
    if (filter)
        analysis->filter = *filter;
    filter = &analysis->filter;
    memcpy(analysis->totals, profile->totals, costs_size);

    state->is_filtered = filter->focus || filter->hide || filter->exclude || filter->only ||
                         filter->is_mine || filter->depth || (filter->thread && profile->has_paths);
    if (profile->has_paths) {
        state->folded_function = add_placeholder(profile, "<folded>");
        state->hidden_function = add_placeholder(profile, "<hidden>");
    }
    state->functions = rows_allocate(profile->functions.end, sizeof *state->functions);
    tree_init(&state->sites, profile->event_count);
    rows_init(&state->root_threads, sizeof(struct root_thread), 0);
    rows_init(&state->spots, sizeof(struct spot), 0);
    rows_init(&state->sharers, sizeof(struct sharer) + costs_size, 0);
    rows_init(&state->shared_costs, sizeof(struct shared_cost) + costs_size, 3 * sizeof(uint32_t));

    const char *option = filter->focus     ? "--focus"
                         : filter->exclude ? "--exclude"
                         : filter->hide    ? "--hide"
                         : filter->only    ? "--only"
                         : filter->is_mine ? "--mine"
                                           : "--depth";
    if (state->is_filtered && !(analysis_require_paths(analysis, option, error) &&
                                analysis_site_tree(analysis) && filter_sites(analysis, error)))
        g_clear_pointer(&analysis, analysis_free);
    return analysis;
}

struct analysis *analysis_of_piece(struct profile *profile, const struct filter *filter)
{
    static char *everything[] = {"*", NULL};
    struct analysis *analysis = analysis_new(profile, filter, NULL);
    if (analysis || (!filter->only && !filter->is_mine))
        return analysis;
    struct filter hiding = *filter;
    hiding.only = NULL;
    hiding.is_mine = NULL;
    hiding.hide = everything;
    return analysis_new(profile, &hiding, NULL);
}

void analysis_free(struct analysis *analysis)
{
    if (!analysis)
        return;
    struct analysis_state *state = analysis->state;
    for (int kind = 0; kind < TABLE_KINDS; kind++)
        cost_table_free(state->tables[kind]);
    rows_clear(&state->sites.nodes);
    rows_clear(&state->merged.nodes);
    rows_clear(&state->root_threads);
    rows_clear(&state->spots);
    rows_clear(&state->sharers);
    rows_clear(&state->shared_costs);
    g_free(state->functions);
    g_free(state->context_nodes);
    g_free(state->context_fates);
    g_free(state->spot_starts);
    g_free(state->sharer_starts);
    g_free(state->merged_nodes);
    g_free(state->function_rows);
    g_free(state);
    g_free(analysis);
}

bool analysis_is_filtered(const struct analysis *analysis)
{
    return analysis->state->is_filtered;
}

bool analysis_is_focus(const struct analysis *analysis, uint32_t function)
{
    return function &&
           names_match_focus(analysis->filter.focus, profile_function(analysis->profile, function));
}

bool analysis_excludes(const struct analysis *analysis, uint32_t function)
{
    return function &&
           names_match_focus(analysis->filter.exclude, profile_function(analysis->profile, function));
}

bool analysis_hides(const struct analysis *analysis, uint32_t function)
{
    return analysis->state->functions[function].is_hidden;
}

uint32_t analysis_hidden_function(const struct analysis *analysis)
{
    return analysis->state->hidden_function;
}

bool analysis_matches(const struct analysis *analysis, char *const *patterns, uint32_t function)
{
    return function && names_match(patterns, profile_function(analysis->profile, function));
}

bool analysis_require_paths(const struct analysis *analysis, const char *what, GError **error)
{
    if (!analysis->profile->has_paths)
        g_set_error(error, PROFILE_ERROR, 0,
                    "%s needs call paths, which are unavailable: %s has only callers and callees. Record it "
                    "with ctrace",
                    what, profile_input(analysis->profile, 1)->path);
    return analysis->profile->has_paths;
}

const struct tree *analysis_site_tree(struct analysis *analysis)
{
    if (!analysis->profile->has_paths)
        return NULL;
    if (!analysis->state->has_sites)
        expand_contexts(analysis);
    analysis->state->has_sites = true;
    return &analysis->state->sites;
}

const struct tree *analysis_tree(struct analysis *analysis)
{
    struct analysis_state *state = analysis->state;
    const struct tree *sites = analysis_site_tree(analysis);
    if (sites && !state->merged_nodes) {
        state->merged_nodes = rows_allocate(sites->nodes.end, sizeof *state->merged_nodes);
        tree_merge_siblings(sites, analysis->profile->functions.end, &state->merged, state->merged_nodes);
    }
    return sites ? &state->merged : NULL;
}

uint32_t analysis_merged_node(struct analysis *analysis, uint32_t site_node)
{
    return analysis_tree(analysis) ? analysis->state->merged_nodes[site_node] : 0;
}

uint32_t analysis_context_node(struct analysis *analysis, uint32_t context)
{
    return analysis_site_tree(analysis) ? analysis->state->context_nodes[context] : 0;
}

bool analysis_drops_context(const struct analysis *analysis, uint32_t context)
{
    return context && analysis->state->is_filtered && analysis->state->context_fates[context] == FATE_DROPPED;
}

const struct spot *analysis_spots(struct analysis *analysis, uint32_t site_node, uint32_t *count)
{
    struct analysis_state *state = analysis->state;
    analysis_site_tree(analysis);
    analysis_sort_spots(state);
    *count = state->spot_starts[site_node + 1] - state->spot_starts[site_node];
    return rows_at(&state->spots, state->spot_starts[site_node]);
}

static struct cost_table *fill_table(struct analysis *analysis, struct sums *sums)
{
    if (analysis_site_tree(analysis))
        tally_sum(analysis, sums);
    else
        flat_sum(analysis, sums);
    if (sums->kind == TABLE_FUNCTION_LINES)
        sums_add_rests(sums, analysis->state);
    return sums_finish(sums, analysis->totals);
}

const struct cost_table *analysis_functions(struct analysis *analysis)
{
    struct analysis_state *state = analysis->state;
    if (!state->tables[TABLE_FUNCTIONS]) {
        struct cost_table *functions = fill_table(analysis, sums_new(analysis->profile, TABLE_FUNCTIONS));
        state->tables[TABLE_FUNCTIONS] = functions;
        state->function_rows = rows_allocate(analysis->profile->functions.end, sizeof *state->function_rows);
        for (uint32_t index = 0; index < functions->count; index++)
            state->function_rows[functions->rows[index].id] = index + 1;
    }
    return state->tables[TABLE_FUNCTIONS];
}

/* Several of the other tables are bounded by the costs of functions, so those come first. */
static const struct cost_table *table(struct analysis *analysis, enum table_kind kind)
{
    analysis_functions(analysis);
    if (!analysis->state->tables[kind])
        analysis->state->tables[kind] = fill_table(analysis, sums_new(analysis->profile, kind));
    return analysis->state->tables[kind];
}

struct cost_table *analysis_groups(struct analysis *analysis, const uint32_t *groups, uint32_t group_end)
{
    return fill_table(analysis, sums_new_grouped(analysis->profile, groups, group_end));
}

const struct cost_row *analysis_function(struct analysis *analysis, uint32_t function)
{
    analysis_functions(analysis);
    return analysis_function_row(analysis->state, function);
}

const struct cost_table *analysis_pairs(struct analysis *analysis)
{
    return table(analysis, TABLE_PAIRS);
}

const struct cost_table *analysis_sites(struct analysis *analysis)
{
    return table(analysis, TABLE_SITES);
}

const struct cost_table *analysis_lines(struct analysis *analysis)
{
    return table(analysis, TABLE_LINES);
}

const struct cost_table *analysis_function_lines(struct analysis *analysis)
{
    return table(analysis, TABLE_FUNCTION_LINES);
}

const struct cost_table *analysis_objects(struct analysis *analysis)
{
    return table(analysis, TABLE_OBJECTS);
}

const struct cost_table *analysis_files(struct analysis *analysis)
{
    return table(analysis, TABLE_FILES);
}

const struct cost_table *analysis_threads(struct analysis *analysis)
{
    return table(analysis, TABLE_THREADS);
}
