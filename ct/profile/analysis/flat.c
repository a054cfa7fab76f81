/* The tables of a profile that has only costs and calls by function. Without paths, a call inside a cycle may
 * be counted many times over. Callgrind's first recursion level is exact, since it is never under itself.
 * Failing that, a function's inclusive cost is capped at that of its whole cycle, and marked as an upper
 * bound. */
#include "profile/analysis/flat.h"

#include "profile/costs.h"

struct arc {
    uint32_t from, to, call;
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

/* By row: whether its first recursion level is known, which takes a row of a single function. */
static bool *find_rows_with_levels(const struct profile *profile, struct sums *sums)
{
    bool *has_levels = rows_allocate((size_t)profile->functions.end + 1, sizeof *has_levels);
    if (sums->kind != TABLE_FUNCTIONS || !profile->separates_recursion)
        return has_levels;
    for (uint32_t id = 1; id < profile->functions.end; id++) {
        uint32_t new_row = sums->rows.end, row = sums_row(sums, 0, id, 0);
        has_levels[row] = row == new_row;
    }
    return has_levels;
}

/* No row of a cycle costs more than all its rows' self cost and the calls that leave it. */
static void cap_by_cycle(const struct profile *profile, struct sums *sums, struct rows *arcs,
                         const bool *has_levels)
{
    uint32_t events = profile->event_count;
    g_autofree uint32_t *components = find_components(arcs, sums->rows.end);
    g_autofree uint64_t *ceilings = rows_allocate(sums->rows.end, events * sizeof *ceilings);
    g_autofree uint32_t *sizes = rows_allocate(sums->rows.end, sizeof *sizes);
    for (uint32_t row = 1; row < sums->rows.end; row++) {
        costs_add(ceilings + (size_t)components[row] * events, sums_self(sums, row), events);
        sizes[components[row]]++;
    }
    for (uint32_t id = 1; id < arcs->end; id++) {
        const struct arc *arc = rows_at(arcs, id);
        const struct flat_call *call = rows_at(&profile->flat_calls, arc->call);
        if (components[arc->from] != components[arc->to])
            costs_add(ceilings + (size_t)components[arc->from] * events, call->costs, events);
    }
    for (uint32_t row = 1; row < sums->rows.end; row++) {
        const uint64_t *ceiling = ceilings + (size_t)components[row] * events;
        /* Callgrind can be told to leave out the levels of single functions, which then pass the ceiling. */
        bool is_exact = has_levels[row] && sums_inclusive(sums, row)[0] <= ceiling[0];
        sums_at(sums, row)->in_cycle = sizes[components[row]] > 1 && !is_exact;
        costs_lower_to(sums_inclusive(sums, row), ceiling, events);
    }
}

/* Functions, or groups of them. A row's inclusive cost is the self cost and the calls of its first level, or
 * else all its self cost and its calls to other rows. */
static void sum_functions(const struct profile *profile, struct sums *sums)
{
    uint32_t events = profile->event_count;
    g_autofree bool *has_levels = find_rows_with_levels(profile, sums);
    for (uint32_t id = 1; id < profile->flat_costs.end; id++) {
        const struct flat_cost *cost = rows_at(&profile->flat_costs, id);
        uint32_t row = sums_row(sums, 0, cost->function, 0);
        costs_add(sums_self(sums, row), cost->costs, events);
        if (!(has_levels[row] && cost->nested))
            costs_add(sums_inclusive(sums, row), cost->costs, events);
    }
    struct rows arcs;
    rows_init(&arcs, sizeof(struct arc), 0);
    for (uint32_t id = 1; id < profile->flat_calls.end; id++) {
        const struct flat_call *call = rows_at(&profile->flat_calls, id);
        const struct edge *edge = profile_edge(profile, call->edge);
        struct arc arc = {.from = sums_row(sums, 0, edge->caller, 0), .call = id};
        arc.to = sums_row(sums, 0, edge->callee, 0);
        *(struct arc *)rows_add(&arcs) = arc;
        sums_at(sums, arc.to)->calls += call->calls;
        if (has_levels[arc.from] ? !call->nested : arc.from != arc.to)
            costs_add(sums_inclusive(sums, arc.from), call->costs, events);
    }
    cap_by_cycle(profile, sums, &arcs, has_levels);
    rows_clear(&arcs);
}

/* Counts a call to its row, which it returns. */
static uint32_t count_call(struct sums *sums, const struct flat_call *call)
{
    const struct edge *edge = profile_edge(sums->profile, call->edge);
    uint32_t row = sums_row(sums, edge->caller, edge->callee, edge->position);
    sums_at(sums, row)->calls += call->calls;
    sums_at(sums, row)->in_cycle |= call->nested || edge->caller == edge->callee;
    return row;
}

/* Lowers costs that are spent under a function to its inclusive cost. Returns whether that is a bound. */
static bool cap_by_function(struct analysis *analysis, uint32_t function, uint64_t *costs)
{
    const struct cost_row *row = analysis_function_row(analysis->state, function);
    if (row)
        costs_lower_to(costs, row->inclusive, analysis->profile->event_count);
    return row && row->in_cycle;
}

/* Pairs and sites: the plain sums, capped by the caller and, in a cycle, by the callee. */
static void sum_calls(struct analysis *analysis, struct sums *sums)
{
    const struct profile *profile = analysis->profile;
    for (uint32_t id = 1; id < profile->flat_calls.end; id++) {
        const struct flat_call *call = rows_at(&profile->flat_calls, id);
        costs_add(sums_inclusive(sums, count_call(sums, call)), call->costs, profile->event_count);
    }
    for (uint32_t row = 1; row < sums->rows.end; row++) {
        struct sum *sum = sums_at(sums, row);
        sum->in_cycle |= cap_by_function(analysis, sum->key.caller, sums_inclusive(sums, row));
        if (sum->in_cycle)
            cap_by_function(analysis, sum->key.id, sums_inclusive(sums, row));
    }
}

/* The part of a line that is in one function, if it makes calls there. */
struct piece {
    uint32_t row, function;
    uint64_t costs[];
};

static void add_call_pieces(const struct profile *profile, struct sums *sums, struct rows *pieces)
{
    for (uint32_t id = 1; id < profile->flat_calls.end; id++) {
        const struct flat_call *call = rows_at(&profile->flat_calls, id);
        struct piece key = {count_call(sums, call), profile_edge(profile, call->edge)->caller};
        if (!key.row)
            continue;
        costs_add(((struct piece *)rows_get(pieces, &key))->costs, call->costs, profile->event_count);
        /* Functions can share a line, as the instances of a template do, and one may run under another. */
        sums_attribute(sums, key.row, key.function, 0);
        sums_at(sums, key.row)->in_cycle |= sums_at(sums, key.row)->line_function != key.function;
    }
}

/* Comes after add_call_pieces, so the rows that there are so far are those with calls. */
static void add_line_costs(const struct profile *profile, struct sums *sums, struct rows *pieces)
{
    uint32_t calling_end = sums->rows.end;
    for (uint32_t id = 1; id < profile->flat_costs.end; id++) {
        const struct flat_cost *cost = rows_at(&profile->flat_costs, id);
        struct piece key = {sums_line_row(sums, cost->function, cost->position), cost->function};
        if (!key.row)
            continue;
        uint32_t piece = key.row < calling_end ? rows_find(pieces, &key) : 0;
        sums_at(sums, key.row)->in_cycle |= key.row < calling_end && !piece;
        costs_add(sums_self(sums, key.row), cost->costs, profile->event_count);
        costs_add(piece ? ((struct piece *)rows_at(pieces, piece))->costs : sums_inclusive(sums, key.row),
                  cost->costs, profile->event_count);
        sums_attribute(sums, key.row, cost->function, cost->costs[0]);
    }
}

/* The plain sums, with each piece capped by its function. */
static void sum_lines(struct analysis *analysis, struct sums *sums)
{
    const struct profile *profile = analysis->profile;
    struct rows pieces;
    rows_init(&pieces, sizeof(struct piece) + profile->event_count * sizeof(uint64_t), sizeof(struct piece));
    add_call_pieces(profile, sums, &pieces);
    add_line_costs(profile, sums, &pieces);
    for (uint32_t id = 1; id < pieces.end; id++) {
        struct piece *piece = rows_at(&pieces, id);
        sums_at(sums, piece->row)->in_cycle |= cap_by_function(analysis, piece->function, piece->costs);
        costs_add(sums_inclusive(sums, piece->row), piece->costs, profile->event_count);
        sums_attribute(sums, piece->row, piece->function, piece->costs[0]);
    }
    rows_clear(&pieces);
}

void flat_sum(struct analysis *analysis, struct sums *sums)
{
    const struct profile *profile = analysis->profile;
    if (sums->kind == TABLE_THREADS) {
        for (uint32_t id = 1; id < profile->parts.end; id++) {
            const struct part *part = profile_part(profile, id);
            costs_add(sums_self(sums, sums_row(sums, 0, part->thread, 0)), part->totals,
                      profile->event_count);
        }
    } else if (sums_are_of_functions(sums)) {
        sum_functions(profile, sums);
    } else if (sums_are_of_lines(sums)) {
        sum_lines(analysis, sums);
    } else {
        sum_calls(analysis, sums);
    }
}
