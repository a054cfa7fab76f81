/* The costs of one function by instruction. The function's frames are walked in preorder, so that a call
 * instruction that runs again under its own call counts once to its inclusive cost. */
#include "profile/analysis/analysis.h"

#include "profile/analysis/sums.h"
#include "profile/costs.h"

struct address {
    uint64_t offset;
    uint32_t row;
    uint32_t subtree_end; /* of the last outermost call made here */
    bool recurs;          /* whether it made a call under one of its own */
};

struct addresses {
    struct analysis *analysis;
    uint32_t function;
    struct sums *sums;
    struct rows by_offset;
};

static struct address *address_at(struct addresses *addresses, uint64_t offset, uint32_t position,
                                  uint32_t scope)
{
    struct address *address = rows_get(&addresses->by_offset, &offset);
    if (!address->row) {
        address->row = addresses->sums->rows.end;
        struct sum *sum = rows_add(&addresses->sums->rows);
        bool is_inlined = scope && !addresses->analysis->filter.real_frames;
        sum->offset = offset;
        sum->key.position = position;
        sum->key.id =
            is_inlined ? profile_scope(addresses->analysis->profile, scope)->function : addresses->function;
    }
    return address;
}

static enum fate context_fate(const struct analysis *analysis, uint32_t context)
{
    return analysis->state->context_fates ? analysis->state->context_fates[context] : FATE_KEPT;
}

/* Whether the filter keeps all of the function's shared set: that is, whether the contexts that it drops have
 * all their self cost in their own sets. */
static bool keeps_shared_set(const struct addresses *addresses)
{
    const struct analysis *analysis = addresses->analysis;
    const struct profile *profile = analysis->profile;
    if (!analysis->state->is_filtered)
        return true;
    uint64_t unexplained = 0;
    for (uint32_t id = 1; id < profile->contexts.end; id++) {
        const struct context *context = profile_context(profile, id);
        if (context_fate(analysis, id) != FATE_KEPT &&
            profile_edge_owner(profile, context->edge) == addresses->function)
            for (uint32_t event = 0; event < profile->event_count; event++)
                unexplained += context->self[event];
    }
    for (uint32_t id = 1; id < profile->sets.end; id++) {
        const struct set_entry *entry = rows_at(&profile->sets, id);
        const struct counter *counter = profile_counter(profile, entry->counter);
        if (counter->function == addresses->function && entry->context &&
            context_fate(analysis, entry->context) != FATE_KEPT)
            unexplained -= entry->count * counter->item_count;
    }
    return !unexplained && !analysis->state->functions[addresses->function].has_folded_self;
}

/* `node` is the frame that the counts belong to, or 0 for the shared set. Shared counts of an address that
 * recurs may be under its calls, and so add no inclusive cost. */
static void add_counts(struct addresses *addresses, const struct set_entry *entry, uint32_t node)
{
    const struct profile *profile = addresses->analysis->profile;
    const struct counter *counter = profile_counter(profile, entry->counter);
    for (uint32_t index = 0; index < counter->item_count; index++) {
        const struct counter_item *item = profile_item(profile, counter->first_item + index);
        const struct address *address = address_at(addresses, item->offset, item->position, item->scope);
        sums_self(addresses->sums, address->row)[item->event] += entry->count;
        if (node ? node >= address->subtree_end : !address->recurs)
            sums_inclusive(addresses->sums, address->row)[item->event] += entry->count;
    }
}

/* The entries of the function's sets that the filter keeps, with a node in place of the context. */
static void list_sets(const struct addresses *addresses, struct rows *entries)
{
    const struct analysis *analysis = addresses->analysis;
    const struct profile *profile = analysis->profile;
    bool keeps_shared = keeps_shared_set(addresses);
    uint32_t sole_context = analysis->state->functions[addresses->function].sole_context;
    for (uint32_t id = 1; id < profile->sets.end; id++) {
        struct set_entry entry = *(struct set_entry *)rows_at(&profile->sets, id);
        if (profile_counter(profile, entry.counter)->function != addresses->function ||
            !(entry.context ? context_fate(analysis, entry.context) == FATE_KEPT : keeps_shared))
            continue;
        entry.context = analysis->state->context_nodes[entry.context ? entry.context : sole_context];
        *(struct set_entry *)rows_add(entries) = entry;
    }
}

static struct address *add_call(struct addresses *addresses, uint32_t edge_id, uint64_t calls,
                                const uint64_t *costs)
{
    const struct profile *profile = addresses->analysis->profile;
    const struct edge *edge = profile_edge(profile, edge_id);
    if (edge->caller != addresses->function || !edge->site)
        return NULL;
    struct address *address = address_at(addresses, edge->site, edge->position, edge->scope);
    sums_at(addresses->sums, address->row)->calls += calls;
    if (costs)
        costs_add(sums_inclusive(addresses->sums, address->row), costs, profile->event_count);
    return address;
}

static void add_frame_call(struct addresses *addresses, uint32_t node, uint32_t edge)
{
    const struct tree *tree = &addresses->analysis->state->sites;
    struct address *address = add_call(addresses, edge, tree_node(tree, node)->calls, NULL);
    if (address && node < address->subtree_end) {
        address->recurs = true;
    } else if (address) {
        address->subtree_end = tree_node(tree, node)->end;
        costs_add(sums_inclusive(addresses->sums, address->row), tree_inclusive(tree, node),
                  tree->event_count);
    }
}

static void add_tree(struct addresses *addresses)
{
    const struct analysis *analysis = addresses->analysis;
    const struct profile *profile = analysis->profile;
    uint32_t node_end = analysis->state->sites.nodes.end;
    g_autofree uint32_t *node_edges = rows_allocate(node_end, sizeof *node_edges);
    for (uint32_t id = 1; id < profile->contexts.end; id++) {
        uint32_t edge = profile_context(profile, id)->edge;
        if (profile_edge(profile, edge)->caller == addresses->function &&
            context_fate(analysis, id) <= FATE_ON_THE_WAY)
            node_edges[analysis->state->context_nodes[id]] = edge;
    }
    struct rows entries;
    rows_init(&entries, sizeof(struct set_entry), 0);
    list_sets(addresses, &entries);
    g_autofree uint32_t *starts = rows_group(&entries, offsetof(struct set_entry, context), node_end);
    for (uint32_t node = 1; node < node_end; node++) {
        if (node_edges[node])
            add_frame_call(addresses, node, node_edges[node]);
        for (uint32_t id = starts[node]; id < starts[node + 1]; id++)
            add_counts(addresses, rows_at(&entries, id), node);
    }
    for (uint32_t id = starts[0]; id < starts[1]; id++)
        add_counts(addresses, rows_at(&entries, id), 0);
    rows_clear(&entries);
    for (uint32_t id = 1; id < profile->folded_edges.end && !analysis->state->is_filtered; id++) {
        const struct folded_edge *folded = rows_at(&profile->folded_edges, id);
        add_call(addresses, folded->edge, folded->calls, folded->costs + 2 * profile->event_count);
    }
}

static void add_flat(struct addresses *addresses, bool in_cycle)
{
    const struct profile *profile = addresses->analysis->profile;
    for (uint32_t id = 1; id < profile->flat_costs.end; id++) {
        const struct flat_cost *cost = rows_at(&profile->flat_costs, id);
        if (cost->function != addresses->function)
            continue;
        uint32_t row = address_at(addresses, cost->offset, cost->position, 0)->row;
        costs_add(sums_self(addresses->sums, row), cost->costs, profile->event_count);
        costs_add(sums_inclusive(addresses->sums, row), cost->costs, profile->event_count);
    }
    for (uint32_t id = 1; id < profile->flat_calls.end; id++) {
        const struct flat_call *call = rows_at(&profile->flat_calls, id);
        const struct address *address = add_call(addresses, call->edge, call->calls, call->costs);
        if (address)
            sums_at(addresses->sums, address->row)->in_cycle |=
                in_cycle || call->nested || profile_edge(profile, call->edge)->callee == addresses->function;
    }
}

static int compare_offsets(const void *left, const void *right)
{
    uint64_t first = ((const struct cost_row *)left)->offset,
             second = ((const struct cost_row *)right)->offset;
    return (first > second) - (first < second);
}

struct cost_table *analysis_addresses(struct analysis *analysis, uint32_t function)
{
    const struct profile *profile = analysis->profile;
    const struct cost_row *whole = analysis_function(analysis, function);
    struct addresses addresses = {
        .analysis = analysis, .function = function, .sums = sums_new(profile, TABLE_SITES)};
    rows_init(&addresses.by_offset, sizeof(struct address), sizeof(uint64_t));
    if (profile->has_paths)
        add_tree(&addresses);
    else if (profile->has_addresses)
        add_flat(&addresses, whole && whole->in_cycle);
    rows_clear(&addresses.by_offset);
    struct cost_table *table = sums_finish(addresses.sums, whole ? whole->inclusive : analysis->totals);
    qsort(table->rows, table->count, sizeof *table->rows, compare_offsets);
    return table;
}
