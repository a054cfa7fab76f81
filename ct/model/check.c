#include "model/check.h"

/* Each function here returns the first condition that does not hold, or NULL. */
#define EXPECT(condition)                                                                                    \
    if (!(condition))                                                                                        \
    return #condition

static const char *check_loop(const Tree *tree, uint32_t id)
{
    const Context *loop = &tree->contexts[id];
    EXPECT(loop->child && loop->child < id);
    const Context *target = &tree->contexts[loop->child];
    EXPECT(target->plane != PLANE_LOOP);
    EXPECT(target->edge && tree_edge(tree, target)->callee == tree_edge(tree, loop)->callee);
    EXPECT(loop->self == 0);
    return NULL;
}

static const char *check_set(const Tree *tree, uint32_t id)
{
    const Context *context = &tree->contexts[id];
    const CounterSet *set = table_get(&tree->sets, id, 0);
    EXPECT(!set == !(tree->details[id].flags & CONTEXT_HAS_SET));
    if (!set) {
        EXPECT(context->plane == PLANE_SHARED);
        return NULL;
    }
    EXPECT(set->context == id);
    EXPECT(set->function == edge_running_function(tree_edge(tree, context)));
    EXPECT(context->plane == (set->plane == PLANE_NONE ? PLANE_SHARED : set->plane));
    EXPECT(set->plane == PLANE_NONE || set->function->planes.items[set->plane - PLANE_FIRST_PRIVATE] == set);
    return NULL;
}

static const char *check_context(const Tree *tree, uint32_t id)
{
    const Context *context = &tree->contexts[id];
    const ContextDetail *detail = &tree->details[id];
    EXPECT(detail->parent < id);
    EXPECT(!(detail->flags & CONTEXT_PINNED));
    EXPECT(context->edge < tree->code->edges.count);
    EXPECT(!context->edge == !detail->parent);
    if (!detail->parent) {
        EXPECT(tree_trunk(tree, id)->context == id);
        EXPECT(context->self == 0 && context->calls == 0);
        return NULL;
    }
    Context *parent = &tree->contexts[detail->parent];
    const Edge *edge = tree_edge(tree, context), *above = tree_edge(tree, parent);
    EXPECT(parent->plane != PLANE_LOOP);
    EXPECT(*tree_child_place(tree->contexts, parent, context->edge) == id);
    EXPECT(edge->caller == (above ? edge_running_function(above) : NULL));
    EXPECT(tree_arc(tree, id) && tree_arc(tree, id)->edge == edge);
    return context->plane == PLANE_LOOP ? check_loop(tree, id) : check_set(tree, id);
}

static const char *check_cursor(const Tree *tree, size_t flagged)
{
    EXPECT(flagged == tree->cursor.count);
    for (size_t i = 0; i < tree->cursor.count; i++) {
        const ContextDetail *detail = &tree->details[tree->cursor.items[i]];
        EXPECT(detail->flags & CONTEXT_ON_CURSOR);
        EXPECT(detail->parent == (i ? tree->cursor.items[i - 1] : tree->cursor_trunk->context));
    }
    return NULL;
}

static const char *check_tree(const Recorder *recorder)
{
    const Tree *tree = &recorder->tree;
    uint64_t instructions = 0;
    size_t on_cursor = 0;
    EXPECT(tree->count <= tree->capacity);
    for (uint32_t id = 1; id < tree->count; id++) {
        const char *broken = check_context(tree, id);
        if (broken)
            return broken;
        instructions += tree->contexts[id].self + (tree->folds ? tree_folded(tree, id)[1] : 0);
        on_cursor += !!(tree->details[id].flags & CONTEXT_ON_CURSOR);
    }
    /* Every collected instruction is in exactly one context, unless it has been zeroed since. */
    EXPECT(recorder->charged <= recorder->clock);
    EXPECT(instructions + tree->zeroed == recorder->charged - recorder->uncollected);
    return check_cursor(tree, on_cursor);
}

static const char *check_frame(const Tree *tree, const Frame *frame)
{
    const Frame *below = frame - 1;
    EXPECT(frame->context > tree->contexts && frame->context < tree->contexts + tree->count);
    EXPECT(frame->context->plane != PLANE_LOOP);
    EXPECT(frame->outer_sp <= below->outer_sp);
    if (frame->flags & FRAME_CHAINED)
        EXPECT(frame->outer_sp == below->outer_sp && frame->return_address == below->return_address);
    if (frame->flags & FRAME_OUTDATED)
        EXPECT(below->flags & FRAME_OUTDATED || below->outer_sp == UINTPTR_MAX);
    if (frame->flags & FRAME_INTERNAL)
        EXPECT(frame->context == below->context);
    if (frame->flags & FRAME_STUB)
        EXPECT(frame->stub_edge);
    if (frame->flags & FRAME_LABEL)
        EXPECT(frame->flags & FRAME_CHAINED &&
               tree_edge(tree, frame->context)->callee->kind == FUNCTION_LABEL);
    return NULL;
}

static const char *check_stack(const Recorder *recorder, const Stack *stack)
{
    const Tree *tree = &recorder->tree;
    const Frame *root = stack->frames, *top = recorder_top(recorder, stack);
    EXPECT(root <= top && top < root + stack->capacity);
    EXPECT(root->outer_sp == UINTPTR_MAX && !root->flags);
    uint32_t id = tree_id(tree, root->context);
    EXPECT(id < tree->count);
    EXPECT(stack->trunk->context == (stack->kind == STACK_THREAD ? id : tree->details[id].parent));
    EXPECT(!stack->next || stack->next->previous == stack);
    EXPECT(!stack->handler || stack->handler->interrupted == stack);
    EXPECT(!stack->interrupted || stack->interrupted->handler == stack);
    EXPECT(!stack->parked || parked_at_or_below(&recorder->parked, stack->sp) == stack);
    const char *broken = NULL;
    for (const Frame *frame = root + 1; frame <= top && !broken; frame++)
        broken = check_frame(tree, frame);
    return broken;
}

static const char *check_stacks(const Recorder *recorder, size_t *frames)
{
    const Stack *running = recorder->stack;
    size_t parked = 0;
    bool running_is_listed = false;
    for (const Stack *stack = recorder->all_stacks; stack; stack = stack->next) {
        const char *broken = check_stack(recorder, stack);
        if (broken)
            return broken;
        *frames += recorder_top(recorder, stack) - stack->frames + 1;
        parked += stack->parked;
        running_is_listed |= stack == running;
    }
    EXPECT(parked == recorder->parked.count);
    EXPECT(running == (recorder->thread ? recorder->thread->stack : NULL));
    if (running) {
        EXPECT(running_is_listed && !running->parked);
        EXPECT(running->trunk == recorder->thread->trunk);
        EXPECT(recorder->last == running->frames + running->capacity - 1);
    }
    return NULL;
}

CheckResult check_recorder(const Recorder *recorder)
{
    CheckResult result = {check_tree(recorder), recorder->tree.count};
    if (!result.broken)
        result.broken = check_stacks(recorder, &result.visited);
    return result;
}
