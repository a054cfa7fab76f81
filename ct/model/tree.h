/* The calling-context tree.
 *
 * A *context* is an edge under a parent context. Contexts sit in one array in order of creation, so a parent
 * precedes its children, and whole-tree passes are plain loops. What a call needs fits in 32 bytes; the rest
 * is in parallel arrays. The children of a context form a binary trie on the bits of their edge ids, so there
 * is no hash table to miss the CPU's cache, and a lookup takes about log2(children) steps.
 *
 * Each thread's roots hang under a *trunk*, a context with no edge that is never written.
 *
 * A *loop* is a leaf that closes a cycle of tail calls or deep recursion. It counts its calls and sends
 * control on to another context of the same function, which bounds the tree's depth.
 *
 * To make a context, the tree moves a *cursor* to its parent. The cursor counts how often each function, edge
 * and pair is on its path, which tells at once whether the new context is recursive. Consecutive new contexts
 * are close together, so the cursor seldom moves far. */
#ifndef MODEL_TREE_H
#define MODEL_TREE_H

#include "model/shape.h"

enum { PLANE_LOOP = 0xff };

typedef struct {
    uint64_t self; /* instructions */
    uint64_t calls;
    uint32_t plane : 8; /* its private plane, PLANE_SHARED if it holds none, or PLANE_LOOP */
    uint32_t edge : 24;
    uint32_t child;      /* the root of the trie of its children; in a loop, the target */
    uint32_t sibling[2]; /* the rest of the trie that it is in */
} Context;

enum {
    CONTEXT_REPEATS_FUNCTION = 1, /* its callee is also on the path above it */
    CONTEXT_REPEATS_PAIR = 2,     /* the same for its caller and callee together, its edge and its node */
    CONTEXT_REPEATS_EDGE = 4,
    CONTEXT_REPEATS_NODE = 8,
    CONTEXT_ON_CURSOR = 16,
    CONTEXT_TAIL_CYCLE = 32, /* the tail calls made from it have closed a cycle */
    CONTEXT_HAS_SET = 64,    /* it is in Tree.sets */
    CONTEXT_PINNED = 128,    /* must survive the next fold */
};

/* What the fast paths do not need to know about a context. */
typedef struct {
    uint32_t parent; /* 0 for a trunk, whose `child` leads to the roots */
    uint32_t flags;
} ContextDetail;

typedef struct {
    uint32_t context;
    uint32_t thread;  /* its number, or 0 for all the threads that have no trunk of their own */
    NodeGroup *group; /* where the nodes of its contexts go */
} Trunk;

typedef struct {
    Context *contexts; /* by id; id 0 is none */
    ContextDetail *details;
    uint64_t *other_costs; /* per context: self cost of every event but the first */
    uint64_t *folded;      /* per context: the calls, then the costs, folded into it */
    Arc **arcs;            /* per context, in a shaped profile */
    uint32_t count, capacity;
    uint32_t limit;   /* as asked for */
    uint32_t fold_at; /* the limit, unless open frames alone came close to it */
    uint32_t event_count;
    uint64_t folds;     /* since costs were last zeroed */
    uint64_t zeroed;    /* the instructions that zeroing has taken out, for check.h */
    uint32_t *new_ids;  /* the result of the last fold */
    uint32_t new_count; /* and the contexts that it left */
    uint64_t *weights;  /* scratch for folding */

    Code *code;
    Shape *shape;
    ARRAY(Trunk *) trunks; /* in order of their contexts */
    Table sets;            /* context id -> its private CounterSet */
    Table cycle_members;   /* (head of a cycle of tail calls, function) -> context */

    Trunk *cursor_trunk;
    ARRAY(uint32_t) cursor; /* from a root down */
    ARRAY(Arc *) cursor_arcs;
    ARRAY(uint32_t) cursor_heads; /* for each, where on the cursor its chain of tail calls starts */
    ARRAY(uint32_t) scratch;
} Tree;

void tree_init(Tree *tree, Code *code, Shape *shape, uint32_t limit, uint32_t event_count);
Trunk *tree_add_trunk(Tree *tree, uint32_t thread, NodeGroup *group);
/* The trunk whose own context has this id. */
Trunk *tree_trunk(const Tree *tree, uint32_t id);

/* Where the id of the child with this edge is stored, or would be. */
static inline uint32_t *tree_child_place(Context *contexts, Context *parent, uint32_t edge)
{
    uint32_t *place = &parent->child;
    for (uint32_t bits = edge; *place && contexts[*place].edge != edge; bits >>= 1)
        place = &contexts[*place].sibling[bits & 1];
    return place;
}

/* Makes the child that `place`, from tree_child_place, found missing. Never folds, so no context moves. */
Context *tree_add_child(Tree *tree, Context *parent, Edge *edge, uint32_t *place);

/* Finds or makes the child, which may be a loop. */
static inline Context *tree_child(Tree *tree, Context *parent, Edge *edge)
{
    uint32_t *place = tree_child_place(tree->contexts, parent, edge->id);
    return *place ? &tree->contexts[*place] : tree_add_child(tree, parent, edge, place);
}

/* The context that control goes on in, after entering this one. */
static inline Context *tree_follow(const Tree *tree, Context *context)
{
    return context->plane == PLANE_LOOP ? &tree->contexts[context->child] : context;
}

static inline uint32_t tree_id(const Tree *tree, const Context *context)
{
    return context - tree->contexts;
}

/* NULL for a trunk. */
static inline Edge *tree_edge(const Tree *tree, const Context *context)
{
    return tree->code->edges.items[context->edge];
}

static inline Arc *tree_arc(const Tree *tree, uint32_t id)
{
    return tree->arcs ? tree->arcs[id] : tree_edge(tree, &tree->contexts[id])->arc;
}

/* The self cost of any event but the first. */
static inline uint64_t *tree_other_cost(const Tree *tree, uint32_t id, uint32_t event)
{
    return &tree->other_costs[(size_t)id * (tree->event_count - 1) + event - 1];
}

static inline uint64_t *tree_self(const Tree *tree, uint32_t id, uint32_t event)
{
    return event ? tree_other_cost(tree, id, event) : &tree->contexts[id].self;
}

static inline uint64_t *tree_folded(const Tree *tree, uint32_t id)
{
    return &tree->folded[(size_t)id * (tree->event_count + 1)];
}

/* Gives the context a plane of its own, if one is free or has gone unused for long. */
void tree_promote(Tree *tree, Context *context, uint64_t clock);
/* The plane that a context with none of its own counts in, in a shaped profile. */
uint32_t tree_shared_plane(Tree *tree, const Context *context, uint64_t clock);

/* Makes the context and its ancestors survive the fold that is about to happen, and says how many were not
 * pinned before. Id 0 pins nothing. */
size_t tree_pin(Tree *tree, uint32_t id);

/* Takes the cursor off the tree, as is needed before contexts move. */
void tree_reset_cursor(Tree *tree);

/* Sets all costs and calls to zero, and keeps the contexts. */
void tree_zero(Tree *tree);
/* The same under one trunk, which must have a group of nodes to itself. */
void tree_zero_trunk(Tree *tree, const Trunk *trunk);

#endif
