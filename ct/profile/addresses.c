/* The costs of one function by instruction. */
#include "profile/sums.h"

#include "profile/costs.h"

struct address {
    uint64_t offset;
    uint32_t row, span_end;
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

static void add_sets(struct addresses *addresses)
{
    const struct profile *profile = addresses->analysis->profile;
    bool keeps_shared = keeps_shared_set(addresses);
    for (uint32_t id = 1; id < profile->sets.end; id++) {
        const struct set_entry *entry = rows_at(&profile->sets, id);
        const struct counter *counter = profile_counter(profile, entry->counter);
        if (counter->function != addresses->function ||
            !(entry->context ? context_fate(addresses->analysis, entry->context) == FATE_KEPT : keeps_shared))
            continue;
        for (uint32_t index = 0; index < counter->item_count; index++) {
            const struct counter_item *item = profile_item(profile, counter->first_item + index);
            uint32_t row = address_at(addresses, item->offset, item->position, item->scope)->row;
            sums_self(addresses->sums, row)[item->event] += entry->count;
            sums_inclusive(addresses->sums, row)[item->event] += entry->count;
        }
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

static void add_tree_calls(struct addresses *addresses)
{
    const struct analysis *analysis = addresses->analysis;
    const struct profile *profile = analysis->profile;
    const struct tree *tree = &analysis->state->sites;
    g_autofree uint32_t *node_edges = rows_allocate(tree->nodes.end, sizeof *node_edges);
    for (uint32_t id = 1; id < profile->contexts.end; id++) {
        uint32_t edge = profile_context(profile, id)->edge;
        if (profile_edge(profile, edge)->caller == addresses->function &&
            context_fate(analysis, id) <= FATE_ON_THE_WAY)
            node_edges[analysis->state->context_nodes[id]] = edge;
    }
    for (uint32_t id = 1; id < tree->nodes.end; id++) {
        struct address *address =
            node_edges[id] ? add_call(addresses, node_edges[id], tree_node(tree, id)->calls, NULL) : NULL;
        if (address && id >= address->span_end) {
            address->span_end = tree_node(tree, id)->end;
            costs_add(sums_inclusive(addresses->sums, address->row), tree_inclusive(tree, id),
                      profile->event_count);
        }
    }
    for (uint32_t id = 1; id < profile->folded_edges.end && !analysis->state->is_filtered; id++) {
        const struct folded_edge *folded = rows_at(&profile->folded_edges, id);
        add_call(addresses, folded->edge, folded->calls, folded->costs + 2 * profile->event_count);
    }
}

static void add_flat(struct addresses *addresses)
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
        add_call(addresses, call->edge, call->calls, call->costs);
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
    if (profile->has_paths) {
        add_sets(&addresses);
        add_tree_calls(&addresses);
    } else if (profile->has_addresses) {
        add_flat(&addresses);
    }
    rows_clear(&addresses.by_offset);
    struct cost_table *table = sums_finish(addresses.sums, whole ? whole->inclusive : analysis->totals);
    qsort(table->rows, table->count, sizeof *table->rows, compare_offsets);
    return table;
}
