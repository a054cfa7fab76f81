/* The new nodes are first made in the order of their discovery, and then put in preorder. */
#include "profile/analysis/recursion.h"

#include <glib.h>

#include "profile/costs.h"

/* Where a call of a function leads from a new node. */
struct step {
    uint32_t from, function;
    uint32_t to;
};

static uint32_t find_above(const struct tree *tree, uint32_t node, uint32_t function)
{
    while (node && tree_node(tree, node)->function != function)
        node = tree_node(tree, node)->parent;
    return node;
}

static void discover(const struct tree *tree, uint32_t function_end, struct tree *found, bool *is_recursive)
{
    g_autofree uint32_t *places = rows_allocate(tree->nodes.end, sizeof *places);
    /* By function, where the subtree of its last outermost node ends. Only inside that can it be on the path.
     */
    g_autofree uint32_t *open_until = rows_allocate(function_end, sizeof *open_until);
    struct rows steps;
    rows_init(&steps, sizeof(struct step), offsetof(struct step, to));
    for (uint32_t id = 1; id < tree->nodes.end; id++) {
        const struct node *old = tree_node(tree, id);
        struct step *step = rows_get(&steps, &(struct step){places[old->parent], old->function, 0});
        if (!step->to && id < open_until[old->function] && !(old->flags & NODE_INLINED)) {
            step->to = find_above(found, step->from, old->function);
            is_recursive[step->to] = true;
        }
        if (!step->to) {
            step->to = found->nodes.end;
            *(struct node *)rows_add(&found->nodes) =
                (struct node){step->from, 0, old->function, old->position, old->flags, 0};
        }
        open_until[old->function] = MAX(open_until[old->function], old->end);
        places[id] = step->to;
        tree_node(found, step->to)->calls += old->calls;
        costs_add(tree_self(found, step->to), tree_self(tree, id), tree->event_count);
    }
    rows_clear(&steps);
}

bool *recursion_collapse(const struct tree *tree, uint32_t function_end, struct tree *collapsed)
{
    struct tree found;
    tree_init(&found, tree->event_count);
    g_autofree bool *was_recursive = rows_allocate(tree->nodes.end, sizeof *was_recursive);
    discover(tree, function_end, &found, was_recursive);

    uint32_t count = found.nodes.end;
    g_autofree uint32_t *sizes = rows_allocate(count, sizeof *sizes),
                        *ids = rows_allocate(count, sizeof *ids);
    g_autofree uint32_t *taken = rows_allocate(count, sizeof *taken); /* by each node's children so far */
    for (uint32_t id = count - 1; id > 0; id--)
        sizes[tree_node(&found, id)->parent] += ++sizes[id];
    bool *is_recursive = rows_allocate(count, sizeof *is_recursive);
    tree_init(collapsed, tree->event_count);
    rows_extend_to(&collapsed->nodes, count - 1);
    for (uint32_t id = 1; id < count; id++) {
        uint32_t parent = tree_node(&found, id)->parent;
        ids[id] = ids[parent] + 1 + taken[parent];
        taken[parent] += sizes[id];
        memcpy(tree_node(collapsed, ids[id]), tree_node(&found, id), found.nodes.row_size);
        tree_node(collapsed, ids[id])->parent = ids[parent];
        is_recursive[ids[id]] = was_recursive[id];
    }
    rows_clear(&found.nodes);
    tree_finish(collapsed);
    return is_recursive;
}
