#include "model/tree.h"

enum {
    RECURSION_SHOWN = 128,        /* levels of one function */
    DEPTH_SHOWN = 2048,           /* past this, any recursion folds */
    SETS_GRANTED = 4,             /* a function's first contexts get private sets without proving hot */
    STALE_INSTRUCTIONS = 1 << 22, /* a set that has gone unused for this long may lose its plane */
    /* Room past the limit, for contexts that cannot be folded because a frame is open in them. */
    OPEN_CONTEXTS = sizeof(void *) == 8 ? 1 << 23 : 1 << 19,
};

void tree_init(Tree *tree, Code *code, Shape *shape, uint32_t limit, uint32_t event_count)
{
    size_t capacity = (size_t)limit + OPEN_CONTEXTS;
    *tree = (Tree){.count = 1,
                   .capacity = capacity,
                   .limit = limit,
                   .fold_at = limit,
                   .event_count = event_count,
                   .code = code,
                   .shape = shape};
    tree->contexts = host_reserve(capacity * sizeof *tree->contexts, PAGES_DENSE);
    tree->details = host_reserve(capacity * sizeof *tree->details, PAGES_DENSE);
    tree->folded = host_reserve(capacity * (event_count + 1) * sizeof *tree->folded, PAGES_DENSE);
    if (event_count > 1)
        tree->other_costs =
            host_reserve(capacity * (event_count - 1) * sizeof *tree->other_costs, PAGES_DENSE);
    if (shape->shaped)
        tree->arcs = host_reserve(capacity * sizeof *tree->arcs, PAGES_DENSE);
    if (code->edges.count == 0)
        array_push(&code->edges, NULL);
}

static uint32_t add_context(Tree *tree, uint32_t parent, uint32_t edge, uint32_t flags)
{
    if (tree->count == tree->capacity)
        host_fail("too many contexts have an open frame; raise --max-contexts");
    tree->contexts[tree->count] = (Context){.edge = edge};
    tree->details[tree->count] = (ContextDetail){parent, flags};
    return tree->count++;
}

Trunk *tree_add_trunk(Tree *tree, uint32_t thread, NodeGroup *group)
{
    Trunk *trunk = memory_keep(sizeof *trunk);
    *trunk = (Trunk){add_context(tree, 0, 0, 0), thread, group};
    array_push(&tree->trunks, trunk);
    return trunk;
}

Trunk *tree_trunk(const Tree *tree, uint32_t id)
{
    size_t low = 0, high = tree->trunks.count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (tree->trunks.items[middle]->context < id)
            low = middle + 1;
        else
            high = middle;
    }
    return tree->trunks.items[low];
}

static void count_on_path(const Tree *tree, const Arc *arc, int step)
{
    Edge *edge = arc->edge;
    edge->on_path += step;
    edge->callee->on_path += step;
    *edge->pair_on_path += step;
    if (tree->arcs && !arc_is_label(arc))
        arc->callee->on_path += step;
}

static void cursor_push(Tree *tree, uint32_t id)
{
    Arc *arc = tree_arc(tree, id);
    tree->details[id].flags |= CONTEXT_ON_CURSOR;
    size_t at = tree->cursor_heads.count = tree->cursor.count;
    uint32_t head = at && arc->edge->flags & EDGE_TAIL ? tree->cursor_heads.items[at - 1] : at;
    array_push(&tree->cursor_heads, head);
    array_push(&tree->cursor, id);
    array_push(&tree->cursor_arcs, arc);
    count_on_path(tree, arc, 1);
}

static void cursor_pop_to(Tree *tree, uint32_t id)
{
    while (tree->cursor.count && tree->cursor.items[tree->cursor.count - 1] != id) {
        tree->details[tree->cursor.items[--tree->cursor.count]].flags &= ~CONTEXT_ON_CURSOR;
        count_on_path(tree, tree->cursor_arcs.items[--tree->cursor_arcs.count], -1);
    }
}

void tree_reset_cursor(Tree *tree)
{
    cursor_pop_to(tree, 0);
}

static void cursor_move(Tree *tree, uint32_t id)
{
    for (; tree->details[id].parent && !(tree->details[id].flags & CONTEXT_ON_CURSOR);
         id = tree->details[id].parent)
        array_push(&tree->scratch, id);
    cursor_pop_to(tree, id);
    if (!tree->details[id].parent)
        tree->cursor_trunk = tree_trunk(tree, id);
    while (tree->scratch.count)
        cursor_push(tree, tree->scratch.items[--tree->scratch.count]);
}

/* The context that a tail call along `edge` from the cursor should go on in, or 0 for a new one.
 *
 * If the callee is already in the chain of tail calls, as in a > b > a, control goes back to that context.
 * Once a chain has closed such a cycle, each function gets just one more context under the chain's head.
 * Otherwise a state machine would make a context for every path through its states. */
static uint32_t tail_cycle_target(Tree *tree, const Edge *edge)
{
    uint32_t target = 0;
    size_t start = tree->cursor_heads.items[tree->cursor.count - 1];
    for (size_t at = start; edge->callee->on_path && !target && at < tree->cursor.count; at++)
        if (tree->cursor_arcs.items[at]->edge->callee == edge->callee)
            target = tree->cursor.items[at];
    uint32_t head = tree->cursor.items[start];
    if (target) {
        tree->details[head].flags |= CONTEXT_TAIL_CYCLE;
    } else if (tree->details[head].flags & CONTEXT_TAIL_CYCLE) {
        Context *member = table_get(&tree->cycle_members, head, edge->callee->id);
        if (member)
            return tree_id(tree, member);
        table_put(&tree->cycle_members, head, edge->callee->id, &tree->contexts[tree->count]);
    }
    return target;
}

/* The same for deep recursion: control goes back to the nearest context above with the same edge. That takes
 * the contexts in between off the path, so it is done only if each of their edges also occurs further up.
 * Otherwise some function, pair or line would lose inclusive cost. */
static uint32_t recursion_target(const Tree *tree, const Edge *edge)
{
    if (!edge->on_path || (edge->callee->on_path < RECURSION_SHOWN && tree->cursor.count < DEPTH_SHOWN))
        return 0;
    for (size_t at = tree->cursor.count - 1;; at--) {
        if (tree->cursor_arcs.items[at]->edge == edge)
            return tree->cursor.items[at];
        if (!(tree->details[tree->cursor.items[at]].flags & CONTEXT_REPEATS_EDGE))
            return 0;
    }
}

Context *tree_add_child(Tree *tree, Context *parent, Edge *edge, uint32_t *place)
{
    REQUIRE(!*place && parent->plane != PLANE_LOOP);
    cursor_move(tree, tree_id(tree, parent));
    uint32_t target = edge->flags & EDGE_TAIL ? tail_cycle_target(tree, edge) : 0;
    if (!target && !(edge->flags & EDGE_TAIL))
        target = recursion_target(tree, edge);

    Arc *arc = edge->arc;
    if (!arc)
        arc = shape_arc(tree->shape, tree->cursor_trunk->group, tree->cursor_arcs.items, tree->cursor.count,
                        edge);
    bool repeats_node = tree->arcs ? arc->callee->on_path : edge->callee->on_path;
    uint32_t flags = (edge->callee->on_path ? CONTEXT_REPEATS_FUNCTION : 0) |
                     (*edge->pair_on_path ? CONTEXT_REPEATS_PAIR : 0) |
                     (edge->on_path ? CONTEXT_REPEATS_EDGE : 0) | (repeats_node ? CONTEXT_REPEATS_NODE : 0);
    *place = add_context(tree, tree_id(tree, parent), edge->id, flags);
    if (tree->arcs)
        tree->arcs[*place] = arc;

    Context *context = &tree->contexts[*place];
    Function *running = edge_running_function(edge);
    if (target) {
        context->plane = PLANE_LOOP;
        context->child = target;
    } else if (running->sets_granted < SETS_GRANTED && running->kind != FUNCTION_ROOT) {
        running->sets_granted++;
        tree_promote(tree, context, 0);
    }
    return context;
}

static void acquire_plane(Tree *tree, CounterSet *set, CounterSet *victim)
{
    if (victim && victim->context)
        tree->contexts[victim->context].plane = PLANE_SHARED;
    counter_set_acquire(set);
}

void tree_promote(Tree *tree, Context *context, uint64_t clock)
{
    uint32_t id = tree_id(tree, context);
    Function *function = edge_running_function(tree_edge(tree, context));
    if (context->plane != PLANE_SHARED) {
        function->planes.items[context->plane - PLANE_FIRST_PRIVATE]->last_used = clock;
        return;
    }
    CounterSet *victim = counter_set_victim(function);
    if (victim && victim->last_used + STALE_INSTRUCTIONS > clock)
        return;

    CounterSet *set = tree->details[id].flags & CONTEXT_HAS_SET ? table_get(&tree->sets, id, 0) : NULL;
    if (!set) {
        CounterSet *shared = &tree_arc(tree, id)->callee->shared;
        set = host_allocate(sizeof *set);
        *set = (CounterSet){.function = function, .next = shared->next, .context = id, .plane = PLANE_NONE};
        shared->next = set;
        table_put(&tree->sets, id, 0, set);
        tree->details[id].flags |= CONTEXT_HAS_SET;
    }
    acquire_plane(tree, set, victim);
    set->last_used = clock;
    context->plane = set->plane;
}

uint32_t tree_shared_plane(Tree *tree, const Context *context, uint64_t clock)
{
    CounterSet *set = &tree->arcs[tree_id(tree, context)]->callee->shared;
    if (set->plane == PLANE_NONE)
        acquire_plane(tree, set, counter_set_victim(set->function));
    set->last_used = clock;
    return set->plane;
}

size_t tree_pin(Tree *tree, uint32_t id)
{
    size_t pinned = 0;
    for (; id && !(tree->details[id].flags & CONTEXT_PINNED); id = tree->details[id].parent, pinned++)
        tree->details[id].flags |= CONTEXT_PINNED;
    return pinned;
}

static void zero_context(Tree *tree, uint32_t id)
{
    tree->zeroed += tree->contexts[id].self;
    tree->contexts[id].calls = 0;
    for (uint32_t event = 0; event < tree->event_count; event++)
        *tree_self(tree, id, event) = 0;
    if (tree->folds) {
        tree->zeroed += tree_folded(tree, id)[1];
        __builtin_memset(tree_folded(tree, id), 0, (tree->event_count + 1) * sizeof(uint64_t));
    }
}

static void zero_group(const NodeGroup *group)
{
    for (size_t i = 0; i < group->nodes.count; i++) {
        Node *node = group->nodes.items[i];
        for (CounterSet *set = &node->shared; set; set = set->next)
            counter_set_zero(set);
        for (Arc *arc = node->arcs; arc; arc = arc->next) {
            host_release(arc->folded);
            arc->folded = NULL;
        }
    }
}

void tree_zero(Tree *tree)
{
    for (uint32_t id = 1; id < tree->count; id++)
        zero_context(tree, id);
    tree->folds = 0;
    for (size_t i = 0; i < tree->trunks.count; i++)
        if (i == 0 || tree->trunks.items[i]->group != tree->trunks.items[i - 1]->group)
            zero_group(tree->trunks.items[i]->group);
}

void tree_zero_trunk(Tree *tree, const Trunk *trunk)
{
    bool *under = host_allocate(tree->count * sizeof *under);
    for (uint32_t id = trunk->context; id < tree->count; id++) {
        under[id] = id == trunk->context || under[tree->details[id].parent];
        if (under[id])
            zero_context(tree, id);
    }
    host_release(under);
    zero_group(trunk->group);
}
