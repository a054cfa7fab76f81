/* Operations on preorder trees. Each is a few linear passes, with no hashing and no recursion. */
#include "profile/analysis/tree.h"

#include <glib.h>

#include "profile/costs.h"

void tree_init(struct tree *tree, uint32_t event_count)
{
    tree->event_count = event_count;
    rows_init(&tree->nodes, sizeof(struct node) + 2 * sizeof(uint64_t) * event_count, 0);
}

void tree_finish(struct tree *tree)
{
    for (uint32_t id = tree->nodes.end; id-- > 0;) {
        struct node *node = tree_node(tree, id);
        node->end = MAX(node->end, id + 1);
        costs_add(tree_inclusive(tree, id), node->costs, tree->event_count);
        if (id > 0) {
            struct node *parent = tree_node(tree, node->parent);
            parent->end = MAX(parent->end, node->end);
            costs_add(tree_inclusive(tree, node->parent), tree_inclusive(tree, id), tree->event_count);
        }
    }
}

/* The old nodes that will be one new node, as a list. */
struct group {
    uint32_t first, parent;
};

struct latest_group {
    uint32_t parent_plus_one, last_member;
};

void tree_merge_siblings(const struct tree *tree, uint32_t function_end, struct tree *merged,
                         uint32_t *merged_id)
{
    g_autofree uint32_t *next_member = rows_allocate(tree->nodes.end, sizeof *next_member);
    g_autofree struct latest_group *latest = rows_allocate(function_end, sizeof *latest);
    g_autofree struct group *stack = rows_allocate(tree->nodes.end, sizeof *stack);
    tree_init(merged, tree->event_count);
    rows_reserve(&merged->nodes, (size_t)tree->nodes.end + 1);
    merged->nodes.end = 0;

    for (uint32_t pending = 1; pending > 0;) {
        struct group group = stack[--pending];
        uint32_t id = merged->nodes.end, first_child_group = pending, member = group.first;
        struct node *node = rows_add(&merged->nodes);
        node->parent = group.parent;
        node->function = tree_node(tree, member)->function;
        node->position = tree_node(tree, member)->position;
        do {
            const struct node *old = tree_node(tree, member);
            node->calls += old->calls;
            node->flags |= old->flags;
            costs_add(node->costs, old->costs, tree->event_count);
            if (merged_id)
                merged_id[member] = id;
            for (uint32_t child = member + 1; child < old->end; child = tree_node(tree, child)->end) {
                struct latest_group *same = &latest[tree_node(tree, child)->function];
                if (same->parent_plus_one == id + 1)
                    next_member[same->last_member] = child;
                else
                    stack[pending++] = (struct group){child, id};
                *same = (struct latest_group){id + 1, child};
            }
            member = next_member[member];
        } while (member);

        /* Taking the children in their old order keeps the walk over the old tree nearly sequential. */
        for (uint32_t low = first_child_group, high = pending; low + 1 < high; low++, high--) {
            struct group swapped = stack[low];
            stack[low] = stack[high - 1];
            stack[high - 1] = swapped;
        }
    }
    tree_finish(merged);
}
