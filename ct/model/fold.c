#include "model/fold.h"

enum { KEPT_PERCENT = 75, MANTISSA_BITS = 4, BUCKETS = 64 << MANTISSA_BITS };

static size_t costs_size(const Tree *tree)
{
    return (size_t)tree->count * tree->event_count * sizeof(uint64_t);
}

uint64_t *fold_inclusive_costs(const Tree *tree)
{
    size_t events = tree->event_count;
    uint64_t *inclusive = host_reserve(costs_size(tree), PAGES_DENSE);
    for (uint32_t id = tree->count - 1; id > 0; id--) {
        uint64_t *own = &inclusive[id * events], *parent = &inclusive[tree->details[id].parent * events];
        for (uint32_t event = 0; event < events; event++) {
            own[event] += *tree_self(tree, id, event) + (tree->folds ? tree_folded(tree, id)[1 + event] : 0);
            parent[event] += own[event];
        }
    }
    return inclusive;
}

void fold_release_costs(const Tree *tree, uint64_t *inclusive)
{
    host_unreserve(inclusive, costs_size(tree));
}

inline void fold_add_cost(const Tree *tree, ArcSums **sums, uint32_t flags, uint32_t event, uint64_t self,
                          uint64_t inclusive)
{
    size_t events = tree->event_count;
    if (!*sums)
        *sums = host_allocate(sizeof **sums + SUM_KINDS * events * sizeof(uint64_t));
    uint64_t *costs = &(*sums)->costs[event];
    costs[SUM_SELF * events] += self;
    costs[SUM_OUTER_FUNCTION * events] += flags & CONTEXT_REPEATS_FUNCTION ? 0 : inclusive;
    costs[SUM_OUTER_PAIR * events] += flags & CONTEXT_REPEATS_PAIR ? 0 : inclusive;
    costs[SUM_OUTER_NODE * events] += flags & CONTEXT_REPEATS_NODE ? 0 : inclusive;
}

void fold_add_to_sums(const Tree *tree, uint32_t id, const uint64_t *inclusive, ArcSums **sums)
{
    uint32_t event = 0;
    do
        fold_add_cost(tree, sums, tree->details[id].flags, event, *tree_self(tree, id, event),
                      inclusive[event]);
    while (++event < tree->event_count);
    (*sums)->calls += tree->contexts[id].calls;
}

/* A logarithmic scale that never decreases as the cost grows. */
static uint32_t bucket_of(uint64_t cost)
{
    if (cost < 1 << MANTISSA_BITS)
        return cost;
    uint32_t shift = 63 - __builtin_clzll(cost) - MANTISSA_BITS;
    return (shift << MANTISSA_BITS) + (uint32_t)(cost >> shift);
}

/* Numbers the contexts that stay: the pinned ones, and then those with the most instructions at or below
 * them. `weights` has what fold_add_weight gave, and is left all zeros. A parent is at least as heavy as its
 * child and comes first, so it is always chosen before it. */
static uint32_t choose_survivors(Tree *tree, uint64_t *weights, uint32_t *new_ids)
{
    static uint32_t histogram[BUCKETS];
    __builtin_memset(histogram, 0, sizeof histogram);
    int64_t room = (int64_t)tree->limit * KEPT_PERCENT / 100;
    for (uint32_t id = tree->count - 1; id > 0; id--) {
        const ContextDetail *detail = &tree->details[id];
        weights[id] += tree->contexts[id].self + tree_folded(tree, id)[1];
        weights[detail->parent] += weights[id];
        if (detail->flags & CONTEXT_PINNED)
            room--;
        else
            histogram[bucket_of(weights[id])]++;
    }
    uint32_t edge_bucket = BUCKETS - 1;
    while (edge_bucket > 0 && histogram[edge_bucket] <= room)
        room -= histogram[edge_bucket--];

    uint32_t count = 1;
    for (uint32_t id = 1; id < tree->count; id++) {
        const Context *context = &tree->contexts[id];
        uint32_t bucket = bucket_of(weights[id]);
        weights[id] = 0;
        bool stays = tree->details[id].flags & CONTEXT_PINNED;
        if (!stays && new_ids[tree->details[id].parent]) {
            /* A loop has no cost of its own to be judged by. */
            if (context->plane == PLANE_LOOP)
                stays = new_ids[context->child] && count < tree->limit / 100 * (KEPT_PERCENT + 10);
            else
                stays = bucket > edge_bucket || (bucket == edge_bucket && room-- > 0);
        }
        new_ids[id] = stays ? count++ : 0;
    }
    return count;
}

/* Children come first, so a context's own folded row grows into its inclusive cost. */
static void fold_into_parents(Tree *tree, const uint32_t *new_ids)
{
    for (uint32_t id = tree->count - 1; id > 0; id--) {
        if (new_ids[id])
            continue;
        uint64_t *own = tree_folded(tree, id), *into = tree_folded(tree, tree->details[id].parent);
        into[0] += own[0] + tree->contexts[id].calls;
        for (uint32_t event = 0; event < tree->event_count; event++) {
            own[1 + event] += *tree_self(tree, id, event);
            into[1 + event] += own[1 + event];
        }
        fold_add_to_sums(tree, id, own + 1, &tree_arc(tree, id)->folded);
    }
}

static void renumber_sets(Tree *tree, const NodeGroup *group, const uint32_t *new_ids)
{
    for (size_t i = 0; i < group->nodes.count; i++) {
        CounterSet *shared = &group->nodes.items[i]->shared;
        for (CounterSet **place = &shared->next, *set; (set = *place);) {
            set->context = new_ids[set->context];
            if (set->context) {
                table_put(&tree->sets, set->context, 0, set);
                place = &set->next;
            } else {
                *place = set->next;
                counter_set_merge(set, shared);
            }
        }
    }
}

static void move_rows(uint64_t *rows, size_t width, const uint32_t *new_ids, uint32_t old_count,
                      uint32_t count)
{
    for (uint32_t id = 1; id < old_count; id++)
        for (size_t i = 0; new_ids[id] && i < width; i++)
            rows[new_ids[id] * width + i] = rows[id * width + i];
    __builtin_memset(&rows[count * width], 0, (old_count - count) * width * sizeof *rows);
}

static void close_gaps(Tree *tree, const uint32_t *new_ids, uint32_t count)
{
    for (uint32_t old = 1; old < tree->count; old++) {
        uint32_t id = new_ids[old];
        if (!id)
            continue;
        Context context = tree->contexts[old];
        context.child = context.plane == PLANE_LOOP ? new_ids[context.child] : 0;
        context.sibling[0] = context.sibling[1] = 0;
        tree->contexts[id] = context;
        uint32_t parent = new_ids[tree->details[old].parent];
        tree->details[id] = (ContextDetail){parent, tree->details[old].flags & ~CONTEXT_PINNED};
        if (tree->arcs)
            tree->arcs[id] = tree->arcs[old];
        if (parent)
            *tree_child_place(tree->contexts, &tree->contexts[parent], context.edge) = id;
    }
    move_rows(tree->folded, tree->event_count + 1, new_ids, tree->count, count);
    if (tree->other_costs)
        move_rows(tree->other_costs, tree->event_count - 1, new_ids, tree->count, count);
    tree->count = count;
}

static void reserve_scratch(Tree *tree)
{
    if (!tree->new_ids) {
        tree->new_ids = host_reserve(tree->capacity * sizeof *tree->new_ids, PAGES_DENSE);
        tree->weights = host_reserve(tree->capacity * sizeof *tree->weights, PAGES_DENSE);
    }
}

void fold_add_weight(Tree *tree, uint32_t id, uint64_t weight)
{
    reserve_scratch(tree);
    tree->weights[id] += weight;
}

const uint32_t *fold_choose(Tree *tree)
{
    reserve_scratch(tree);
    tree_reset_cursor(tree);
    /* A trunk is not written, so nothing may be folded into it. */
    for (uint32_t id = 1; id < tree->count; id++)
        if (!tree->details[tree->details[id].parent].parent)
            tree_pin(tree, id);
    tree->new_count = choose_survivors(tree, tree->weights, tree->new_ids);
    return tree->new_ids;
}

void fold_tree(Tree *tree)
{
    uint32_t count = tree->new_count;
    fold_into_parents(tree, tree->new_ids);

    table_clear(&tree->sets);
    table_clear(&tree->cycle_members);
    for (size_t i = 0; i < tree->trunks.count; i++) {
        Trunk *trunk = tree->trunks.items[i];
        trunk->context = tree->new_ids[trunk->context];
        if (i == 0 || trunk->group != tree->trunks.items[i - 1]->group)
            renumber_sets(tree, trunk->group, tree->new_ids);
    }
    close_gaps(tree, tree->new_ids, count);

    uint32_t breathing_room = count + count / 8 + 16;
    tree->fold_at = breathing_room > tree->limit ? breathing_room : tree->limit;
    tree->folds++;
}
