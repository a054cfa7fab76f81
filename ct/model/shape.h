/* The call graph that the standard part of the file shows.
 *
 * A *node* is a function as that part names it, and an *arc* is a call between two nodes at one site. Every
 * context maps to one arc. Ordinarily nodes are functions and arcs are edges. A profile is *shaped* when
 * options split functions by thread, callers or level of recursion, or skip some: then the arc depends on the
 * context's path, and is chosen when the context is made.
 *
 * Arcs also keep the sums of the contexts that were folded away, which is what keeps the totals of each
 * function and each caller-callee pair exact. */
#ifndef MODEL_SHAPE_H
#define MODEL_SHAPE_H

#include "model/counters.h"

/* A list of callers, innermost first. Equal lists are the same object. */
typedef struct CallerChain {
    Function *function;
    struct CallerChain *rest;
} CallerChain;

/* The nodes that are written together: those of one thread, or of all. */
typedef struct {
    ARRAY(struct Node *) nodes;
} NodeGroup;

/* One count of one context, which is too little to be worth a set. */
typedef struct {
    Counter *counter;
    uint32_t context;
    uint64_t count;
} SingleCount;

typedef struct Node {
    uint32_t id;
    uint32_t on_path; /* occurrences on the tree's cursor */
    Function *function;
    uint32_t level; /* of recursion, from 1 */
    CallerChain *callers;
    bool hidden; /* a skipped function: its counters are recorded, but its cost shows at its call site */
    CounterSet shared;                /* the head of the list of its sets */
    ARRAY(SingleCount) single_counts; /* empty unless a part is being written */
    struct Arc *arcs;                 /* its calls, and at a root the arc that enters it */
    DumpId dump;
} Node;

/* The lists of costs in ArcSums. */
typedef enum {
    SUM_SELF,
    SUM_OUTER_FUNCTION, /* inclusive, where the callee was not already on the path */
    SUM_OUTER_PAIR,     /* the same for the caller-callee pair */
    SUM_OUTER_NODE,     /* the same for the callee's node */
    SUM_KINDS,
} SumKind;

typedef struct {
    uint64_t calls;
    uint64_t costs[]; /* SUM_KINDS lists, one after the other */
} ArcSums;

typedef struct Arc {
    Edge *edge;
    Node *caller;     /* the nearest shown node above, or NULL */
    const Edge *site; /* the call by which control left `caller` */
    Node *callee;     /* for a label, the node that it stands in */
    struct Arc *next; /* owned by the same node: the caller, or else the callee */
    ArcSums *folded;  /* NULL until a context is folded */
    ArcSums *total;   /* scratch for the writer */
} Arc;

typedef struct {
    bool shaped;
    bool has_split; /* some function has several nodes, whose sets must take turns in its planes */
    bool skip_direct_recursion; /* a function that calls itself stays at its level of recursion */
    uint32_t node_count;
    Table nodes, chains, arcs;
} Shape;

/* The arc for a new context of `edge`, whose ancestors have the arcs path[0] (a root) to path[depth - 1]. */
Arc *shape_arc(Shape *shape, NodeGroup *group, Arc *const *path, size_t depth, Edge *edge);

/* A number that no other node has. */
static inline uint32_t shape_new_id(Shape *shape)
{
    return ++shape->node_count;
}

static inline bool arc_is_label(const Arc *arc)
{
    return arc->edge->callee->kind == FUNCTION_LABEL;
}

#endif
