/* Copies the site tree through the filter, and moves all that refers to its nodes along. */
#include "profile/analysis/filter.h"

#include <inttypes.h>

#include "profile/analysis/exclusion.h"
#include "profile/analysis/selection.h"
#include "profile/analysis/sums.h"
#include "profile/costs.h"
#include "profile/names.h"
#include "profile/scripts.h"

/* What became of an old node. */
struct placement {
    uint32_t node;     /* the new node that shows it or took its cost */
    uint32_t position; /* if absorbed: the line of that node through which it was reached */
    uint32_t level;    /* the shown levels from the focus down to it; 0 above the focus */
    uint8_t fate;
    bool in_focus, leads_to_focus;
};

struct filtering {
    struct analysis *analysis;
    const struct tree *old;
    struct tree tree;
    struct placement *placements;
    struct sums *threads;
    bool *is_focus, *is_excluded; /* by function */
    uint32_t *originals; /* with --only or --mine, all the code of a script's function is shown as one */
};

/* Cost with no shown frame above it gets a root of its own. Consecutive pieces share one. */
static uint32_t hidden_root(struct filtering *filtering)
{
    struct tree *tree = &filtering->tree;
    uint32_t function = filtering->analysis->state->hidden_function;
    if (tree_node(tree, tree->nodes.end - 1)->function != function)
        ((struct node *)rows_add(&tree->nodes))->function = function;
    return tree->nodes.end - 1;
}

static void place_node(struct filtering *filtering, uint32_t id)
{
    const struct filter *filter = &filtering->analysis->filter;
    const struct node *old = tree_node(filtering->old, id);
    const struct placement *parent = &filtering->placements[old->parent];
    struct placement *placement = &filtering->placements[id];
    placement->in_focus = parent->in_focus || filtering->is_focus[old->function];
    placement->node = parent->node;
    placement->level = parent->level;
    placement->position = parent->fate == FATE_ABSORBED ? parent->position : old->position;
    uint32_t function = filtering->originals ? filtering->originals[old->function] : old->function;
    /* In a hot loop, V8 goes on in a faster copy of the running function. */
    bool goes_on = filtering->originals && !old->calls && !(old->flags & NODE_INLINED) &&
                   function == tree_node(&filtering->tree, parent->node)->function;
    if (filtering->analysis->state->functions[old->function].is_hidden || goes_on ||
        (filter->depth && parent->level >= filter->depth)) {
        placement->fate = FATE_ABSORBED;
        return;
    }
    placement->fate = placement->in_focus ? FATE_KEPT : FATE_ON_THE_WAY;
    placement->level += placement->in_focus;
    placement->node = filtering->tree.nodes.end;
    struct node *node = rows_add(&filtering->tree.nodes);
    node->parent = parent->node;
    node->function = function;
    node->position = parent->node ? placement->position : 0;
    node->flags = old->flags;
    /* These say how it was reached from a frame that is not shown. */
    if (parent->fate == FATE_ABSORBED && (filter->only || filter->is_mine))
        node->flags &= ~(NODE_TAIL | NODE_SCANNED);
    node->calls = old->calls;
}

static void keep_self_cost(struct filtering *filtering, uint32_t id, struct rows *spots,
                           uint64_t *thread_costs)
{
    const struct placement *placement = &filtering->placements[id];
    const uint64_t *self = tree_self(filtering->old, id);
    uint32_t events = filtering->tree.event_count;
    if (!placement->in_focus || costs_are_zero(self, events))
        return;
    uint32_t node = placement->node ? placement->node : hidden_root(filtering);
    costs_add(tree_self(&filtering->tree, node), self, events);
    costs_add(thread_costs, self, events);
    for (uint32_t event = 0; event < events; event++)
        if (placement->fate == FATE_ABSORBED && placement->node && placement->position && self[event])
            *(struct spot *)rows_add(spots) = (struct spot){node, placement->position, event, self[event]};
}

static void copy_tree(struct filtering *filtering, struct rows *spots)
{
    const struct filter *filter = &filtering->analysis->filter;
    struct analysis_state *state = filtering->analysis->state;
    struct placement *placements = filtering->placements;
    for (uint32_t id = filtering->old->nodes.end - 1; id > 0; id--) {
        const struct node *node = tree_node(filtering->old, id);
        placements[id].fate = FATE_DROPPED;
        placements[id].leads_to_focus |= filtering->is_focus[node->function];
        placements[id].leads_to_focus &= !filtering->is_excluded[node->function];
        placements[node->parent].leads_to_focus |= placements[id].leads_to_focus;
    }
    placements[0].in_focus = !filter->focus;

    for (uint32_t index = 1; index < state->root_threads.end; index++) {
        const struct root_thread *root = rows_at(&state->root_threads, index);
        if (filter->thread && root->thread != filter->thread)
            continue;
        uint64_t *thread_costs =
            sums_self(filtering->threads, sums_row(filtering->threads, 0, root->thread, 0));
        for (uint32_t id = root->node; id < tree_node(filtering->old, root->node)->end;) {
            const struct node *node = tree_node(filtering->old, id);
            if (filtering->is_excluded[node->function] ||
                (!placements[node->parent].in_focus && !placements[id].leads_to_focus)) {
                id = node->end;
                continue;
            }
            place_node(filtering, id);
            keep_self_cost(filtering, id++, spots, thread_costs);
        }
    }
    tree_finish(&filtering->tree);
}

/* Inlined code in a shared set is on no path, so a focus on it cannot keep that cost. */
static void warn_of_unplaced_focus(const struct filtering *filtering)
{
    struct profile *profile = filtering->analysis->profile;
    const struct analysis_state *state = filtering->analysis->state;
    g_autofree uint64_t *outside = rows_allocate(profile->functions.end, sizeof *outside);
    g_autofree bool *in_focus = rows_allocate(profile->scopes.end, sizeof *in_focus);
    for (uint32_t id = 1; id < profile->scopes.end; id++) {
        const struct scope *scope = profile_scope(profile, id);
        in_focus[id] = in_focus[scope->parent] || filtering->is_focus[scope->function];
    }
    for (uint32_t id = 1; id < state->sharers.end; id++) {
        const struct sharer *sharer = rows_at(&state->sharers, id);
        if (!filtering->placements[sharer->node].in_focus)
            outside[sharer->function] += sharer->costs[0];
    }
    uint64_t unplaced = 0;
    for (uint32_t id = 1; id < state->shared_costs.end; id++) {
        const struct shared_cost *shared = rows_at(&state->shared_costs, id);
        uint64_t cost = in_focus[shared->scope] ? MIN(shared->costs[0], outside[shared->function]) : 0;
        outside[shared->function] -= cost;
        unplaced += cost;
    }
    if (unplaced)
        profile_warn(profile,
                     "--focus leaves out up to %" PRIu64 " %s of inlined code that was counted together for "
                     "several paths; a focus on the real function around it is exact",
                     unplaced, profile->events[0]);
}

static void move_sharers(struct filtering *filtering)
{
    struct analysis *analysis = filtering->analysis;
    struct analysis_state *state = analysis->state;
    for (uint32_t id = 1; id < analysis->profile->functions.end; id++)
        state->functions[id].shared_is_split = state->functions[id].has_folded_self;
    for (uint32_t id = 1; id < state->sharers.end; id++) {
        const struct sharer *sharer = rows_at(&state->sharers, id);
        state->functions[sharer->function].shared_is_split |=
            filtering->placements[sharer->node].fate != FATE_KEPT;
    }
    for (uint32_t id = 1; id < state->sharers.end; id++) {
        struct sharer *sharer = rows_at(&state->sharers, id);
        const struct placement *placement = &filtering->placements[sharer->node];
        if (placement->fate == FATE_KEPT && state->functions[sharer->function].shared_is_split)
            costs_add(analysis->without_lines, sharer->costs, analysis->profile->event_count);
        sharer->node = placement->node;
    }
}

static void move_references(struct filtering *filtering, struct rows *spots)
{
    const struct profile *profile = filtering->analysis->profile;
    struct analysis_state *state = filtering->analysis->state;
    for (uint32_t id = 1; id < state->spots.end; id++) {
        struct spot spot = *(struct spot *)rows_at(&state->spots, id);
        const struct placement *placement = &filtering->placements[spot.node];
        spot.node = placement->node;
        if (placement->fate == FATE_KEPT)
            *(struct spot *)rows_add(spots) = spot;
    }
    state->context_fates = rows_allocate(profile->contexts.end, 1);
    for (uint32_t id = 1; id < profile->contexts.end; id++) {
        const struct placement *placement = &filtering->placements[state->context_nodes[id]];
        state->context_fates[id] = placement->fate;
        state->context_nodes[id] = placement->node;
    }
}

static bool has_thread(const struct analysis *analysis, GError **error)
{
    uint32_t thread = analysis->filter.thread;
    for (uint32_t id = 1; id < analysis->state->root_threads.end; id++)
        if (((struct root_thread *)rows_at(&analysis->state->root_threads, id))->thread == thread)
            return true;
    if (rows_find(&analysis->profile->threads, &thread))
        g_set_error(error, PROFILE_ERROR, 0,
                    "thread %u has no tree of its own; record with --separate-threads=yes", thread);
    else
        g_set_error(error, PROFILE_ERROR, 0, "the profile has no thread %u", thread);
    return false;
}

bool filter_sites(struct analysis *analysis, GError **error)
{
    const struct profile *profile = analysis->profile;
    const struct filter *filter = &analysis->filter;
    struct analysis_state *state = analysis->state;
    if (filter->thread && !has_thread(analysis, error))
        return false;

    g_autofree bool *is_hidden = selection_find_hidden(profile, filter, error);
    if (!is_hidden)
        return false;
    g_autofree bool *is_focus = rows_allocate(profile->functions.end, sizeof *is_focus);
    bool has_focus = false;
    for (uint32_t id = 1; id < profile->functions.end; id++) {
        has_focus |= is_focus[id] = names_match_focus(filter->focus, profile_function(profile, id));
        state->functions[id].is_hidden = is_hidden[id];
    }
    if (filter->focus && !has_focus) {
        g_autofree char *patterns = g_strjoinv("' or '", filter->focus);
        g_set_error(error, PROFILE_ERROR, PROFILE_ERROR_NO_MATCH,
                    "no function matches '%s'; a pattern must match the whole name, as '*part*' does",
                    patterns);
        return false;
    }

    g_autofree bool *is_excluded = exclusion_find(analysis);
    g_autofree struct placement *placements = rows_allocate(state->sites.nodes.end, sizeof *placements);
    g_autofree uint32_t *originals =
        profile->script_rank && (filter->only || filter->is_mine) ? scripts_find_originals(profile) : NULL;
    struct filtering filtering = {.analysis = analysis,
                                  .old = &state->sites,
                                  .placements = placements,
                                  .is_focus = is_focus,
                                  .is_excluded = is_excluded,
                                  .originals = originals};
    struct rows spots;
    rows_init(&spots, sizeof(struct spot), 0);
    tree_init(&filtering.tree, profile->event_count);
    filtering.threads = sums_new(profile, TABLE_THREADS);
    copy_tree(&filtering, &spots);
    if (filter->focus)
        warn_of_unplaced_focus(&filtering);
    move_sharers(&filtering);
    move_references(&filtering, &spots);

    rows_clear(&state->spots);
    rows_clear(&state->sites.nodes);
    state->spots = spots;
    state->sites = filtering.tree;
    memcpy(analysis->totals, tree_inclusive(&state->sites, 0), profile->event_count * sizeof(uint64_t));
    state->tables[TABLE_THREADS] = sums_finish(filtering.threads, analysis->totals);
    return true;
}
