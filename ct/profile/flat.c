/* The tables of a profile that has only costs and calls by function. Without paths, a call inside a cycle may
 * be counted many times over. Callgrind's first recursion level is exact, since it is never under itself.
 * Failing that, a function's inclusive cost is capped at that of its whole cycle, and marked as an upper
 * bound. */
#include "profile/sums.h"

#include "profile/costs.h"

struct arc {
    uint32_t from, to;
};

struct vertex {
    uint32_t order, lowest, next_arc, caller;
};

/* Tarjan's strongly connected components, without recursion. A component is named by one of its vertices. */
static uint32_t *find_components(struct rows *arcs, uint32_t vertex_end)
{
    g_autofree uint32_t *starts = rows_group(arcs, offsetof(struct arc, from), vertex_end);
    g_autofree struct vertex *vertices = rows_allocate(vertex_end, sizeof *vertices);
    g_autofree uint32_t *unassigned = rows_allocate(vertex_end, sizeof *unassigned);
    uint32_t *components = rows_allocate(vertex_end, sizeof *components);
    uint32_t visited = 0, unassigned_count = 0;
    for (uint32_t start = 1; start < vertex_end; start++) {
        for (uint32_t id = vertices[start].order ? 0 : start; id;) {
            struct vertex *vertex = &vertices[id];
            if (!vertex->order) {
                vertex->order = vertex->lowest = ++visited;
                vertex->next_arc = starts[id];
                unassigned[unassigned_count++] = id;
            }
            if (vertex->next_arc < starts[id + 1]) {
                uint32_t to = ((struct arc *)rows_at(arcs, vertex->next_arc++))->to;
                if (!vertices[to].order) {
                    vertices[to].caller = id;
                    id = to;
                } else if (!components[to]) {
                    vertex->lowest = MIN(vertex->lowest, vertices[to].order);
                }
                continue;
            }
            while (vertex->lowest == vertex->order && !components[id])
                components[unassigned[--unassigned_count]] = id;
            id = vertex->caller;
            vertices[id].lowest = MIN(vertices[id].lowest, vertex->lowest);
        }
    }
    return components;
}

static const struct edge *call_edge(const struct profile *profile, const struct flat_call *call)
{
    return profile_edge(profile, call->edge);
}

/* Functions, or groups of them. A row's inclusive cost is its self cost and that of its calls to other rows.
 */
static void sum_functions(const struct profile *profile, struct sums *sums)
{
    uint32_t events = profile->event_count;
    bool by_level = sums->kind == TABLE_FUNCTIONS;
    for (uint32_t id = 1; id < profile->flat_costs.end; id++) {
        const struct flat_cost *cost = rows_at(&profile->flat_costs, id);
        uint32_t row = sums_row(sums, 0, cost->function, 0);
        costs_add(sums_self(sums, row), cost->costs, events);
        if (!(by_level && cost->nested))
            costs_add(sums_inclusive(sums, row), cost->costs, events);
    }
    struct rows arcs;
    rows_init(&arcs, sizeof(struct arc), 0);
    for (uint32_t id = 1; id < profile->flat_calls.end; id++) {
        const struct flat_call *call = rows_at(&profile->flat_calls, id);
        struct arc arc = {sums_row(sums, 0, call_edge(profile, call)->caller, 0), 0};
        arc.to = sums_row(sums, 0, call_edge(profile, call)->callee, 0);
        *(struct arc *)rows_add(&arcs) = arc;
        sums_at(sums, arc.to)->calls += call->calls;
        if (by_level && profile->separates_recursion ? !call->nested : arc.from != arc.to)
            costs_add(sums_inclusive(sums, arc.from), call->costs, events);
    }

    g_autofree uint32_t *components = find_components(&arcs, sums->rows.end);
    g_autofree uint64_t *ceilings = rows_allocate(sums->rows.end, events * sizeof *ceilings);
    g_autofree uint32_t *sizes = rows_allocate(sums->rows.end, sizeof *sizes);
    rows_clear(&arcs);
    for (uint32_t row = 1; row < sums->rows.end; row++) {
        costs_add(ceilings + (size_t)components[row] * events, sums_self(sums, row), events);
        sizes[components[row]]++;
    }
    for (uint32_t id = 1; id < profile->flat_calls.end; id++) {
        const struct flat_call *call = rows_at(&profile->flat_calls, id);
        uint32_t from = components[sums_row(sums, 0, call_edge(profile, call)->caller, 0)];
        if (from != components[sums_row(sums, 0, call_edge(profile, call)->callee, 0)])
            costs_add(ceilings + (size_t)from * events, call->costs, events);
    }
    for (uint32_t row = 1; row < sums->rows.end; row++) {
        costs_lower_to(sums_inclusive(sums, row), ceilings + (size_t)components[row] * events, events);
        sums_at(sums, row)->in_cycle =
            sizes[components[row]] > 1 && !(by_level && profile->separates_recursion);
    }
}

/* Lines, pairs and sites: the plain sums, each capped by the function that it is in. */
static void sum_places(struct analysis *analysis, struct sums *sums)
{
    const struct profile *profile = analysis->profile;
    uint32_t events = profile->event_count;
    struct piece {
        uint32_t row, function;
        uint64_t costs[];
    };
    struct rows pieces;
    rows_init(&pieces, sizeof(struct piece) + events * sizeof(uint64_t), sizeof(struct piece));
    for (uint32_t id = 1; id < profile->flat_calls.end; id++) {
        const struct flat_call *call = rows_at(&profile->flat_calls, id);
        const struct edge *edge = call_edge(profile, call);
        struct piece key = {sums_row(sums, edge->caller, edge->callee, edge->position), edge->caller};
        sums_at(sums, key.row)->calls += call->calls;
        sums_at(sums, key.row)->in_cycle |= call->nested || edge->caller == edge->callee;
        costs_add(((struct piece *)rows_get(&pieces, &key))->costs, call->costs, events);
    }
    for (uint32_t id = 1; id < profile->flat_costs.end && sums->kind == TABLE_LINES; id++) {
        const struct flat_cost *cost = rows_at(&profile->flat_costs, id);
        struct piece key = {sums_row(sums, 0, 0, cost->position), cost->function};
        uint32_t piece = sums_at(sums, key.row)->calls ? rows_find(&pieces, &key) : 0;
        costs_add(sums_self(sums, key.row), cost->costs, events);
        costs_add(piece ? ((struct piece *)rows_at(&pieces, piece))->costs : sums_inclusive(sums, key.row),
                  cost->costs, events);
        sums_attribute(sums, key.row, cost->function, cost->costs[0]);
    }
    for (uint32_t id = 1; id < pieces.end; id++) {
        struct piece *piece = rows_at(&pieces, id);
        const struct cost_row *function = analysis_function(analysis, piece->function);
        if (!function)
            continue;
        costs_lower_to(piece->costs, function->inclusive, events);
        struct sum *sum = sums_at(sums, piece->row);
        const struct cost_row *callee = analysis_function(analysis, sum->key.id);
        sum->in_cycle |= function->in_cycle;
        if (callee && sum->in_cycle)
            costs_lower_to(piece->costs, callee->inclusive, events);
        costs_add(sums_inclusive(sums, piece->row), piece->costs, events);
        sums_attribute(sums, piece->row, piece->function, piece->costs[0]);
    }
    rows_clear(&pieces);
}

struct cost_table *flat_table(struct analysis *analysis, enum table_kind kind)
{
    const struct profile *profile = analysis->profile;
    struct sums *sums = sums_new(profile, kind);
    if (kind == TABLE_THREADS) {
        for (uint32_t id = 1; id < profile->parts.end; id++) {
            const struct part *part = profile_part(profile, id);
            costs_add(sums_self(sums, sums_row(sums, 0, part->thread, 0)), part->totals,
                      profile->event_count);
        }
    } else if (sums_are_of_functions(sums)) {
        sum_functions(profile, sums);
    } else {
        sum_places(analysis, sums);
    }
    return sums_finish(sums, analysis->totals);
}
