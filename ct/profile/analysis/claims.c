/* Sharers and subtrees are both in preorder, and the sharers carry running sums, so the cost inside a subtree
 * is the difference of two of them. */
#include "profile/analysis/claims.h"

#include "profile/costs.h"

struct subtree {
    uint32_t row, first, end;
};

/* What a row claims of one function's shared set. */
struct claim {
    uint32_t function, row;
    uint64_t costs[];
};

enum { ROW_HAS_CLAIM = 1, ROW_HAS_CALLS = 2 };

struct claims {
    struct analysis_state *state;
    struct sums *sums;
    uint32_t events;
    struct rows list, subtrees, row_flags;
};

struct claims *claims_new(struct analysis *analysis, struct sums *sums)
{
    struct claims *claims = g_new(struct claims, 1);
    *claims = (struct claims){.state = analysis->state, .sums = sums, .events = sums->profile->event_count};
    rows_init(&claims->list, sizeof(struct claim) + claims->events * sizeof(uint64_t), sizeof(struct claim));
    rows_init(&claims->subtrees, sizeof(struct subtree), 0);
    rows_init(&claims->row_flags, sizeof(uint32_t), 0);
    return claims;
}

static uint32_t *flags_of(struct claims *claims, uint32_t row)
{
    return rows_extend_to(&claims->row_flags, row);
}

void claims_add(struct claims *claims, uint32_t row, const struct shared_cost *shared)
{
    struct claim *claim = rows_get(&claims->list, &(struct claim){shared->function, row});
    costs_add(claim->costs, shared->costs, claims->events);
    *flags_of(claims, row) |= ROW_HAS_CLAIM;
}

void claims_add_subtree(struct claims *claims, uint32_t row, uint32_t first_node, uint32_t end)
{
    if (*flags_of(claims, row) & ROW_HAS_CLAIM)
        *(struct subtree *)rows_add(&claims->subtrees) = (struct subtree){row, first_node, end};
}

void claims_note_calls(struct claims *claims, uint32_t row)
{
    *flags_of(claims, row) |= ROW_HAS_CALLS;
}

/* Groups the sharers by function, and makes each one's costs the sum of all up to it. */
static void index_sharers(struct claims *claims)
{
    struct analysis_state *state = claims->state;
    if (state->sharer_starts)
        return;
    state->sharer_starts =
        rows_group(&state->sharers, offsetof(struct sharer, function), claims->sums->profile->functions.end);
    for (uint32_t id = 2; id < state->sharers.end; id++)
        costs_add(((struct sharer *)rows_at(&state->sharers, id))->costs,
                  ((struct sharer *)rows_at(&state->sharers, id - 1))->costs, claims->events);
}

/* The first id from `low` up to `high` whose uint32_t at offset `field` is at least `value`. */
static uint32_t lower_bound(const struct rows *rows, size_t field, uint32_t low, uint32_t high,
                            uint32_t value)
{
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (*(const uint32_t *)((const char *)rows_at(rows, middle) + field) < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Takes from a claim the shared cost of its function's sharers that are inside the row's subtrees. Each step
 * leaps over the subtrees that hold no sharer, so the work is bounded by the shorter of the two lists. */
static void subtract_covered(struct claims *claims, struct claim *claim, uint32_t subtree,
                             uint32_t subtrees_end)
{
    const struct rows *sharers = &claims->state->sharers;
    uint32_t sharer = claims->state->sharer_starts[claim->function];
    uint32_t sharers_end = claims->state->sharer_starts[claim->function + 1];
    while (sharer < sharers_end) {
        uint32_t node = ((struct sharer *)rows_at(sharers, sharer))->node;
        subtree =
            lower_bound(&claims->subtrees, offsetof(struct subtree, end), subtree, subtrees_end, node + 1);
        if (subtree == subtrees_end)
            return;
        const struct subtree *nodes = rows_at(&claims->subtrees, subtree++);
        uint32_t first =
            lower_bound(sharers, offsetof(struct sharer, node), sharer, sharers_end, nodes->first);
        sharer = lower_bound(sharers, offsetof(struct sharer, node), first, sharers_end, nodes->end);
        const struct sharer *before = rows_at(sharers, first - 1), *last = rows_at(sharers, sharer - 1);
        for (uint32_t event = 0; event < claims->events; event++)
            claim->costs[event] -= MIN(claim->costs[event], last->costs[event] - before->costs[event]);
    }
}

static void add_to_rows(struct claims *claims)
{
    struct sums *sums = claims->sums;
    const struct profile *profile = sums->profile;
    uint32_t events = claims->events;
    g_autofree uint64_t *folded_self = rows_allocate(profile->functions.end, events * sizeof(uint64_t));
    for (uint32_t id = 1; id < profile->folded_edges.end; id++) {
        const struct folded_edge *folded = rows_at(&profile->folded_edges, id);
        costs_add(folded_self + (size_t)profile_edge_owner(profile, folded->edge) * events, folded->costs,
                  events);
    }
    index_sharers(claims);
    g_autofree uint32_t *starts =
        rows_group(&claims->subtrees, offsetof(struct subtree, row), sums->rows.end);
    for (uint32_t id = 1; id < claims->list.end; id++) {
        struct claim *claim = rows_at(&claims->list, id);
        subtract_covered(claims, claim, starts[claim->row], starts[claim->row + 1]);
        if (sums_are_of_objects_or_files(sums) || *flags_of(claims, claim->row) & ROW_HAS_CALLS)
            costs_subtract(claim->costs, folded_self + (size_t)claim->function * events, events);
        costs_add(sums_inclusive(sums, claim->row), claim->costs, events);
    }
}

void claims_settle(struct claims *claims)
{
    if (claims->list.end > 1)
        add_to_rows(claims);
    rows_clear(&claims->list);
    rows_clear(&claims->subtrees);
    rows_clear(&claims->row_flags);
    g_free(claims);
}
