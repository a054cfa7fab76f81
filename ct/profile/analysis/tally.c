/* Sums the site tree into a table. Every node counts to one row, such as that of its function or of the line
 * that called it. A node adds its inclusive cost only if no node of the same row is above it. In preorder
 * that takes one comparison, with the end of the last subtree that the row counted.
 *
 * Shared sets and folded edges are in no node. The sets are added before that walk, and the edges after it.
 */
#include "profile/analysis/tally.h"

#include "profile/analysis/claims.h"
#include "profile/costs.h"

struct row_state {
    uint32_t subtree_end;
    uint32_t last_seen;      /* the number of the last chain that it was in */
    uint32_t caller, callee; /* of the edges that pass through it */
    bool has_several_pairs;
};

struct tally {
    struct analysis *analysis;
    const struct profile *profile;
    struct analysis_state *state;
    uint32_t events;
    struct sums *sums;
    struct claims *claims;
    struct rows row_states;
    bool *has_shared_rows; /* by function: whether the costs of its shared set have gone to rows */
    GArray *chain;         /* the distinct rows that one shared cost or edge passes through */
    uint32_t chain_number; /* how many chains there have been */
};

static inline struct row_state *row_state(struct tally *tally, uint32_t row)
{
    return rows_extend_to(&tally->row_states, row);
}

static void chain_add(struct tally *tally, uint32_t row)
{
    if (row && row_state(tally, row)->last_seen != tally->chain_number) {
        row_state(tally, row)->last_seen = tally->chain_number;
        g_array_append_val(tally->chain, row);
    }
}

/* Moves a place out of the inlined frames that the filter does not show. */
static void skip_hidden_scopes(const struct tally *tally, uint32_t *scope, uint32_t *position)
{
    while (*scope) {
        const struct scope *inner = profile_scope(tally->profile, *scope);
        if (!tally->analysis->filter.depth && !tally->state->functions[inner->function].is_hidden)
            return;
        *position = inner->position;
        *scope = inner->parent;
    }
}

static uint32_t scope_function(const struct tally *tally, uint32_t scope, uint32_t real_function)
{
    return scope ? profile_scope(tally->profile, scope)->function : real_function;
}

/* Starts `chain` anew with the distinct rows of the inlined frames that lead to a scope. */
static void chain_scopes(struct tally *tally, uint32_t function, uint32_t scope, uint64_t weight)
{
    g_array_set_size(tally->chain, 0);
    tally->chain_number++;
    while (scope) {
        const struct scope *inner = profile_scope(tally->profile, scope);
        uint32_t position = inner->position;
        scope = inner->parent;
        skip_hidden_scopes(tally, &scope, &position);
        uint32_t caller = scope_function(tally, scope, function);
        uint32_t row = sums_row(tally->sums, caller, inner->function, position);
        sums_attribute(tally->sums, row, caller, weight);
        chain_add(tally, row);
    }
}

/* Moves the self cost of shared sets to its rows, and notes the claims on inclusive cost. Sums wrap, so it
 * does not matter that the real function's row has yet to get what is taken from it. */
static void add_shared_costs(struct tally *tally)
{
    struct sums *sums = tally->sums;
    for (uint32_t id = 1; id < tally->state->shared_costs.end; id++) {
        const struct shared_cost *shared = rows_at(&tally->state->shared_costs, id);
        const struct function_state *state = &tally->state->functions[shared->function];
        if (state->shared_is_split || (state->has_label_sharer && sums->kind != TABLE_LINES))
            continue;
        tally->has_shared_rows[shared->function] = true;
        uint32_t scope = shared->scope, position = shared->position;
        skip_hidden_scopes(tally, &scope, &position);
        uint32_t function = scope_function(tally, scope, shared->function);
        chain_scopes(tally, shared->function, scope, shared->costs[0]);
        if (sums_are_of_lines(sums)) {
            uint32_t row = sums_line_row(sums, function, position);
            costs_add(sums_self(sums, row), shared->costs, tally->events);
            sums_attribute(sums, row, function, shared->costs[0]);
            chain_add(tally, row);
        } else if (sums_are_of_functions(sums) && scope) {
            uint32_t to = sums_row(sums, 0, function, 0), from = sums_row(sums, 0, shared->function, 0);
            costs_add(sums_self(sums, to), shared->costs, tally->events);
            for (uint32_t event = 0; event < tally->events; event++)
                sums_self(sums, from)[event] -= shared->costs[event];
        }
        for (guint index = 0; index < tally->chain->len; index++)
            claims_add(tally->claims, g_array_index(tally->chain, uint32_t, index), shared);
    }
}

static void add_spot(struct tally *tally, const struct spot *spot)
{
    uint32_t function = tree_node(&tally->state->sites, spot->node)->function;
    uint32_t row = sums_line_row(tally->sums, function, spot->position);
    sums_self(tally->sums, row)[spot->event] += spot->cost;
    if (spot->node >= row_state(tally, row)->subtree_end)
        sums_inclusive(tally->sums, row)[spot->event] += spot->cost;
    sums_attribute(tally->sums, row, function, spot->event ? 0 : spot->cost);
}

/* What a node's spots leave of its self cost has no known line. */
static void add_rest(struct tally *tally, uint32_t id, const struct spot *spots, const struct spot *end)
{
    uint64_t rest[PROFILE_MAX_EVENTS];
    memcpy(rest, tree_self(&tally->state->sites, id), tally->events * sizeof *rest);
    for (const struct spot *spot = spots; spot < end; spot++)
        rest[spot->event] -= spot->cost;
    for (uint32_t event = 0; event < tally->events; event++)
        if (rest[event])
            add_spot(tally, &(struct spot){id, 0, event, rest[event]});
}

static void add_spots(struct tally *tally, uint32_t id, uint32_t function)
{
    const struct analysis_state *state = tally->state;
    const struct spot *spots = rows_at(&state->spots, state->spot_starts[id]),
                      *end = rows_at(&state->spots, state->spot_starts[id + 1]);
    for (const struct spot *spot = spots; spot < end; spot++)
        add_spot(tally, spot);
    /* If some of the rest is in a shared set, sums_add_rests finds what is left for the whole function. */
    if (tally->sums->kind == TABLE_FUNCTION_LINES && !tally->has_shared_rows[function])
        add_rest(tally, id, spots, end);
}

static bool has_no_code(const struct profile *profile, uint32_t function)
{
    enum function_kind kind = profile_function(profile, function)->kind;
    return kind == FUNCTION_LABEL || kind == FUNCTION_ROOT;
}

/* A label or a root is in no object or file. Its self cost counts to those of the frame above it. */
static void add_codeless_node(struct tally *tally, uint32_t id, uint32_t row)
{
    const uint64_t *self = tree_self(&tally->state->sites, id);
    costs_add(sums_self(tally->sums, row), self, tally->events);
    if (id >= row_state(tally, row)->subtree_end)
        costs_add(sums_inclusive(tally->sums, row), self, tally->events);
}

static void add_nodes(struct tally *tally)
{
    const struct tree *tree = &tally->state->sites;
    struct sums *sums = tally->sums;
    if (sums_are_of_lines(sums))
        analysis_sort_spots(tally->state);
    g_autofree uint32_t *owners = /* by node: the function whose code runs there */
        sums_are_of_objects_or_files(sums) ? rows_allocate(tree->nodes.end, sizeof *owners) : NULL;
    for (uint32_t id = 1; id < tree->nodes.end; id++) {
        const struct node *node = tree_node(tree, id);
        if (node->flags & NODE_FOLDED && !tally->state->is_filtered)
            continue;
        if (owners)
            owners[id] = has_no_code(tally->profile, node->function) ? owners[node->parent] : node->function;
        if (owners && owners[id] != node->function) {
            add_codeless_node(tally, id, sums_row(sums, 0, owners[id], 0));
            continue;
        }
        uint32_t caller = sums_are_of_functions(sums) ? 0 : tree_node(tree, node->parent)->function;
        uint32_t row = sums_row(sums, caller, node->function, node->position);
        if (row) {
            struct row_state *state = row_state(tally, row);
            sums_at(sums, row)->calls += node->calls;
            if (sums_are_of_functions(sums))
                costs_add(sums_self(sums, row), node->costs, tally->events);
            if (id >= state->subtree_end) {
                state->subtree_end = node->end;
                costs_add(sums_inclusive(sums, row), tree_inclusive(tree, id), tally->events);
                sums_attribute(sums, row, caller, tree_inclusive(tree, id)[0]);
                claims_add_subtree(tally->claims, row, id, node->end);
            }
        }
        if (sums_are_of_lines(sums))
            add_spots(tally, id, node->function);
    }
}

/* Fills `chain` with the rows that an edge passes through, and returns that of the callee's frame. */
static uint32_t chain_edge(struct tally *tally, const struct edge *edge)
{
    uint32_t scope = tally->analysis->filter.real_frames ? 0 : edge->scope;
    uint32_t caller = scope_function(tally, scope, edge->caller);
    chain_scopes(tally, edge->caller, scope, 0);
    uint32_t row = sums_row(tally->sums, caller, edge->callee, edge->position);
    sums_attribute(tally->sums, row, caller, 0);
    if (!sums_are_of_functions(tally->sums))
        chain_add(tally, row);
    return row;
}

static void find_pairs_through_rows(struct tally *tally)
{
    const struct profile *profile = tally->profile;
    const struct sums *sums = tally->sums;
    for (uint32_t id = 1; id < profile->edges.end; id++) {
        const struct edge *edge = profile_edge(profile, id);
        if (!edge->scope && (sums_are_of_functions(sums) || (sums->kind == TABLE_LINES && !edge->position)))
            continue;
        chain_edge(tally, edge);
        for (guint index = 0; index < tally->chain->len; index++) {
            uint32_t row = g_array_index(tally->chain, uint32_t, index);
            struct row_state *state = row_state(tally, row);
            claims_note_calls(tally->claims, row);
            state->has_several_pairs |=
                state->callee && (state->caller != edge->caller || state->callee != edge->callee);
            state->caller = edge->caller;
            state->callee = edge->callee;
        }
    }
}

/* A folded edge knows whether its callee, or its pair of caller and callee, was already on the path. For a
 * line or an inlined function, that settles the matter only if all the calls through it are of that one pair.
 */
static void add_folded_edges(struct tally *tally)
{
    const struct profile *profile = tally->profile;
    struct sums *sums = tally->sums;
    find_pairs_through_rows(tally);
    for (uint32_t id = 1; id < profile->folded_edges.end; id++) {
        const struct folded_edge *folded = rows_at(&profile->folded_edges, id);
        const uint64_t *self = folded->costs, *outer = self + tally->events, *pair = outer + tally->events;
        uint32_t callee_row = chain_edge(tally, profile_edge(profile, folded->edge));
        sums_at(sums, callee_row)->calls += folded->calls;
        claims_note_calls(tally->claims, callee_row);
        if (sums->kind == TABLE_FUNCTIONS) {
            costs_add(sums_self(sums, callee_row), self, tally->events);
            costs_add(sums_inclusive(sums, callee_row), outer, tally->events);
        }
        for (guint index = 0; index < tally->chain->len; index++) {
            uint32_t row = g_array_index(tally->chain, uint32_t, index);
            bool has_counted = sums->kind == TABLE_FUNCTIONS && row == callee_row;
            if (!has_counted && !row_state(tally, row)->has_several_pairs)
                costs_add(sums_inclusive(sums, row), pair, tally->events);
        }
    }
}

/* A folded edge does not know whether its object or file was already on the path. What is certain is that
 * each costs at least as much as any function in it. Comes after all other inclusive cost. */
static void add_folded_edges_to_objects_or_files(struct tally *tally)
{
    const struct profile *profile = tally->profile;
    struct sums *sums = tally->sums;
    for (uint32_t id = 1; id < profile->folded_edges.end; id++) {
        const struct folded_edge *folded = rows_at(&profile->folded_edges, id);
        uint32_t row = sums_row(sums, 0, profile_edge_owner(profile, folded->edge), 0);
        costs_add(sums_self(sums, row), folded->costs, tally->events);
        if (!has_no_code(profile, profile_edge(profile, folded->edge)->callee))
            sums_at(sums, row)->calls += folded->calls;
    }
    const struct cost_table *functions = tally->state->tables[TABLE_FUNCTIONS];
    for (const struct cost_row *row = functions->rows; row < functions->rows + functions->count; row++)
        if (!has_no_code(profile, row->id))
            costs_raise_to(sums_inclusive(sums, sums_row(sums, 0, row->id, 0)), row->inclusive,
                           tally->events);
}

/* A filter makes its own table of threads, since it loses track of the roots. */
static void add_threads(const struct analysis_state *state, struct sums *sums)
{
    for (uint32_t id = 1; id < state->root_threads.end; id++) {
        const struct root_thread *root = rows_at(&state->root_threads, id);
        costs_add(sums_self(sums, sums_row(sums, 0, root->thread, 0)),
                  tree_inclusive(&state->sites, root->node), sums->profile->event_count);
    }
}

void tally_sum(struct analysis *analysis, struct sums *sums)
{
    if (sums->kind == TABLE_THREADS) {
        add_threads(analysis->state, sums);
        return;
    }
    const struct profile *profile = analysis->profile;
    struct tally tally = {
        .analysis = analysis,
        .profile = profile,
        .state = analysis->state,
        .events = profile->event_count,
        .sums = sums,
        .claims = claims_new(analysis, sums),
        .has_shared_rows = g_new0(bool, profile->functions.end),
        .chain = g_array_new(false, false, sizeof(uint32_t)),
    };
    rows_init(&tally.row_states, sizeof(struct row_state), 0);

    bool is_folded = !tally.state->is_filtered && profile->folded_edges.end > 1;
    add_shared_costs(&tally);
    add_nodes(&tally);
    if (is_folded && !sums_are_of_objects_or_files(sums))
        add_folded_edges(&tally);
    claims_settle(tally.claims);
    if (is_folded && sums_are_of_objects_or_files(sums))
        add_folded_edges_to_objects_or_files(&tally);

    rows_clear(&tally.row_states);
    g_free(tally.has_shared_rows);
    g_array_unref(tally.chain);
}
