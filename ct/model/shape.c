#include "model/shape.h"

static Node *add_node(Shape *shape, NodeGroup *group, Function *function)
{
    Node *node = memory_keep(sizeof *node);
    node->id = shape_new_id(shape);
    node->function = function;
    node->level = 1;
    node->shared = (CounterSet){.function = function, .plane = function->node ? PLANE_NONE : PLANE_SHARED};
    if (function->node)
        shape->has_split = true;
    else
        function->node = node;
    array_push(&group->nodes, node);
    return node;
}

static CallerChain *prepend(Shape *shape, Function *function, CallerChain *rest)
{
    CallerChain *chain = table_get(&shape->chains, function->id, (uintptr_t)rest);
    if (!chain) {
        chain = memory_keep(sizeof *chain);
        *chain = (CallerChain){function, rest};
        table_put(&shape->chains, function->id, (uintptr_t)rest, chain);
    }
    return chain;
}

static bool is_shown(const Arc *arc)
{
    return !arc_is_label(arc) && !arc->callee->hidden;
}

/* The callers by which --separate-callers splits `callee`. A function that calls itself is listed once. */
static CallerChain *caller_chain(Shape *shape, Arc *const *path, size_t depth, Function *callee)
{
    ARRAY(Function *) callers = {0};
    Function *inner = callee;
    while (depth-- && callers.count < callee->callers) {
        Function *function = path[depth]->callee->function;
        if (is_shown(path[depth]) && function != inner) {
            array_push(&callers, function);
            inner = function;
        }
    }
    CallerChain *chain = NULL;
    while (callers.count)
        chain = prepend(shape, callers.items[--callers.count], chain);
    array_release(&callers);
    return chain;
}

static uint32_t recursion_level(const Shape *shape, Arc *const *path, size_t depth, const Function *function)
{
    uint32_t level = function->on_path + 1;
    if (shape->skip_direct_recursion && level > 1 && function->recursions > 1) {
        bool is_direct = true;
        for (; depth && path[depth - 1]->callee->function != function; depth--)
            is_direct &= !is_shown(path[depth - 1]);
        level = depth ? path[depth - 1]->callee->level + !is_direct : 1;
    }
    return level < function->recursions ? level : function->recursions;
}

static Node *shaped_node(Shape *shape, NodeGroup *group, Arc *const *path, size_t depth, Function *function,
                         bool hidden)
{
    uint32_t level = recursion_level(shape, path, depth, function);
    CallerChain *callers = hidden ? NULL : caller_chain(shape, path, depth, function);
    /* A chain that starts with the function itself stands for the two together. */
    uint64_t first = (uintptr_t)prepend(shape, function, callers);
    uint64_t second = (uint64_t)(uintptr_t)group << 16 | (hidden ? 0 : level);
    Node *node = table_get(&shape->nodes, first, second);
    if (!node) {
        node = add_node(shape, group, function);
        node->level = level;
        node->callers = callers;
        node->hidden = hidden;
        table_put(&shape->nodes, first, second, node);
    }
    return node;
}

static Arc *add_arc(Arc value)
{
    Arc *arc = memory_keep(sizeof *arc);
    Node *owner = value.caller ? value.caller : value.callee;
    *arc = value;
    arc->next = owner->arcs;
    owner->arcs = arc;
    return arc;
}

Arc *shape_arc(Shape *shape, NodeGroup *group, Arc *const *path, size_t depth, Edge *edge)
{
    Arc wanted = {.edge = edge, .site = edge};
    Arc *parent = depth ? path[depth - 1] : NULL;
    if (parent) {
        wanted.caller = parent->callee->hidden ? parent->caller : parent->callee;
        wanted.site = parent->callee->hidden ? parent->site : edge;
    }

    Function *callee = edge->callee;
    if (callee->kind == FUNCTION_LABEL)
        wanted.callee = parent->callee;
    else if (!shape->shaped)
        wanted.callee = callee->node ? callee->node : add_node(shape, group, callee);
    else /* A skipped function with no call site to take its cost is shown after all. */
        wanted.callee =
            shaped_node(shape, group, path, depth, callee,
                        callee->skipped && parent && wanted.caller->function->kind != FUNCTION_ROOT);
    if (!shape->shaped)
        return edge->arc = add_arc(wanted);

    uint64_t edges = (uint64_t)edge->id << 32 | wanted.site->id;
    uint64_t nodes = (uint64_t)(wanted.caller ? wanted.caller->id : 0) << 32 | wanted.callee->id;
    Arc *arc = table_get(&shape->arcs, edges, nodes);
    if (!arc) {
        arc = add_arc(wanted);
        table_put(&shape->arcs, edges, nodes, arc);
    }
    return arc;
}
