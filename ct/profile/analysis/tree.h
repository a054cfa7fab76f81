/* A call tree in preorder. Node 0 stands above the roots: it has function 0, and the total as its inclusive
 * cost. A node's subtree is the ids from its own up to its `end`, so its children are
 *
 *     for (child = node + 1; child < tree_node(tree, node)->end; child = tree_node(tree, child)->end)
 *
 * in no particular order. A tree can be a million deep: walk it with a loop. What was folded into a context
 * is a child whose function is <folded>. */
#ifndef PROFILE_TREE_H
#define PROFILE_TREE_H

#include "profile/rows.h"

enum {
    NODE_TAIL = 1,    /* entered by a tail call, at least once */
    NODE_SCANNED = 2, /* its caller was found by scanning the stack */
    NODE_LOOP = 4,    /* its calls closed a cycle, and their cost is in another node of the function */
    NODE_INLINED = 8, /* has no calls */
    NODE_FOLDED = 16
};

struct node {
    uint32_t parent, end;
    uint32_t function;
    uint32_t position : 27; /* the line in the parent that calls it; of several, the first */
    uint32_t flags : 5;
    uint64_t calls;
    uint64_t costs[]; /* self, then inclusive */
};

struct tree {
    struct rows nodes; /* `nodes.end` is the number of nodes */
    uint32_t event_count;
};

static inline struct node *tree_node(const struct tree *tree, uint32_t id)
{
    return rows_at(&tree->nodes, id);
}

static inline uint64_t *tree_self(const struct tree *tree, uint32_t id)
{
    return tree_node(tree, id)->costs;
}

static inline uint64_t *tree_inclusive(const struct tree *tree, uint32_t id)
{
    return tree_node(tree, id)->costs + tree->event_count;
}

void tree_init(struct tree *tree, uint32_t event_count);

/* Sets every `end` and inclusive cost, from the parents and self costs. */
void tree_finish(struct tree *tree);

/* Makes `merged`, in which the siblings that have the same function are one node. If `merged_id` is not NULL,
 * it receives the new id of each node of `tree`. */
void tree_merge_siblings(const struct tree *tree, uint32_t function_end, struct tree *merged,
                         uint32_t *merged_id);

#endif
