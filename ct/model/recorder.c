#include "model/recorder.h"

#include "model/fold.h"

enum {
    FIRST_FRAMES = 8,
    FRAMES_PER_NEW_CONTEXT = 8, /* the most that folding visits, on average */
    HOT_SHIFT = 13,             /* a context is hot with 1/8192 of the instructions so far */
};

#define NOTIFY(recorder, member, ...)                                                                        \
    for (size_t each = 0; each < (recorder)->observers.count; each++)                                        \
        if ((recorder)->observers.items[each]->member)                                                       \
    (recorder)->observers.items[each]->member(__VA_ARGS__)

void recorder_init(Recorder *recorder, uint32_t max_contexts, uint32_t event_count, Address return_slot)
{
    counters_init(&recorder->counters);
    tree_init(&recorder->tree, &recorder->code, &recorder->shape, max_contexts, event_count);
    recorder->coroutine_root = code_add_function(&recorder->code, FUNCTION_ROOT, "<coroutine>");
    recorder->long_call = UINT64_MAX;
    recorder->return_slot = return_slot;
}

void recorder_observe(Recorder *recorder, const Observer *observer)
{
    array_push(&recorder->observers, observer);
}

void recorder_set_drain(Recorder *recorder, void (*drain)(void))
{
    REQUIRE(!recorder->drain);
    recorder->drain = drain;
}

void recorder_add_stub_counters(Recorder *recorder, Edge *edge, uint32_t event)
{
    if (!edge->stub_counters)
        edge->stub_counters = memory_keep(recorder->tree.event_count * sizeof *edge->stub_counters);
    ObjectOffset site = edge->site.value ? edge->site : edge->caller->offset;
    Term instruction = {0}, term = {.event = event};
    edge->stub_counters[0] = counters_intern(&recorder->counters, edge->caller, site, &instruction, 1, edge);
    edge->stub_counters[event] = counters_intern(&recorder->counters, edge->caller, site, &term, 1, edge);
}

/* The fast paths charge only contexts, so the thread catches up on their instructions here. */
static void count_for_thread(Recorder *recorder)
{
    uint64_t collected = recorder->charged - recorder->uncollected;
    if (recorder->thread) {
        recorder->thread->instructions += collected - recorder->thread_collected;
        recorder->thread->executed += recorder->charged - recorder->thread_clock;
    }
    recorder->thread_clock = recorder->charged;
    recorder->thread_collected = collected;
}

void recorder_charge(Recorder *recorder)
{
    bool collecting = recorder->stack && recorder->thread->collecting;
    if (recorder->drain)
        recorder->drain();
    uint64_t cost = recorder->clock - recorder->charged;
    recorder->charged = recorder->clock;
    if (!collecting)
        recorder->uncollected += cost;
    count_for_thread(recorder);
    if (!collecting)
        return;

    Context *context = recorder->top->context;
    uint64_t before = context->self;
    context->self += cost;
    if (recorder->top->flags & FRAME_STUB && cost)
        *counter_slot(recorder_stub_counter(recorder, recorder->top->stub_edge, 0), recorder->plane) += cost;
    if (LIKELY_FALSE((before ^ context->self) >> WARM_SHIFT) &&
        context->self >= (recorder->clock - recorder->uncollected) >> HOT_SHIFT) {
        tree_promote(&recorder->tree, context, recorder->clock);
        recorder_refresh(recorder);
    }
}

uint32_t recorder_plane(Recorder *recorder, Context *context)
{
    if (recorder->shape.has_split && context->plane == PLANE_SHARED && context->edge)
        return tree_shared_plane(&recorder->tree, context, recorder->clock);
    return context->plane;
}

void recorder_refresh(Recorder *recorder)
{
    bool general = !recorder->stack || recorder->always_general || recorder->stack->moved;
    bool collecting = recorder->stack && recorder->thread->collecting;
    recorder->frames_only = !general && !collecting;
    recorder->general_mask = general || !collecting || recorder->shape.has_split ? UINT64_MAX : 0;
    recorder->plane = collecting ? recorder_plane(recorder, recorder->top->context) : PLANE_SCRATCH;
}

static void fold(Recorder *recorder)
{
    Tree *tree = &recorder->tree;
    size_t frames = 0;
    for (Stack *stack = recorder->all_stacks; stack; stack = stack->next)
        for (Frame *frame = recorder_top(recorder, stack); frame >= stack->frames; frame--, frames++)
            tree_pin(tree, tree_id(tree, frame->context));
    NOTIFY(recorder, pin);
    const uint32_t *new_ids = fold_choose(tree);
    NOTIFY(recorder, folding, new_ids);
    fold_tree(tree);
    for (Stack *stack = recorder->all_stacks; stack; stack = stack->next)
        for (Frame *frame = recorder_top(recorder, stack); frame >= stack->frames; frame--)
            frame->context = &tree->contexts[new_ids[tree_id(tree, frame->context)]];
    NOTIFY(recorder, moved, new_ids);

    size_t allowance = frames / FRAMES_PER_NEW_CONTEXT, spare = (tree->capacity - tree->count) / 2;
    recorder->fold_delay = tree->count + (allowance < spare ? allowance : spare);
}

void recorder_make_room(Recorder *recorder)
{
    if (LIKELY_FALSE(recorder->tree.count >= recorder->tree.fold_at) &&
        recorder->tree.count >= recorder->fold_delay)
        fold(recorder);
}

void recorder_enforce_limit(Recorder *recorder)
{
    if (recorder->tree.count > recorder->tree.fold_at && recorder->fold_delay > recorder->tree.fold_at)
        fold(recorder);
}

static inline Frame *add_frame(Recorder *recorder)
{
    if (LIKELY_FALSE(recorder->top == recorder->last)) {
        Stack *stack = recorder->stack;
        size_t count = stack->capacity;
        stack->frames = memory_grow(stack->frames, &stack->capacity, sizeof(Frame));
        recorder->top = &stack->frames[count - 1];
        recorder->last = &stack->frames[stack->capacity - 1];
    }
    return ++recorder->top;
}

Frame *recorder_push(Recorder *recorder, const Frame *frame)
{
    Frame *top = add_frame(recorder);
    *top = *frame;
    return top;
}

static inline void announce_leave(Recorder *recorder, Stack *stack, Frame *frame)
{
    if (frame->flags & FRAME_WATCHED || (recorder->clock - frame->entered >= recorder->long_call &&
                                         !(frame->flags & (FRAME_STUB | FRAME_INTERNAL))))
        NOTIFY(recorder, leave, stack, frame);
}

void recorder_leave_to(Recorder *recorder, const Frame *frame)
{
    REQUIRE(frame >= recorder->stack->frames);
    for (; recorder->top > frame; recorder->top--)
        announce_leave(recorder, recorder->stack, recorder->top);
}

/* Ends the chain of tail calls on top, and its head too if `callee` is about to take the head's place. */
static void end_tail_chain(Recorder *recorder, const Function *callee, uint32_t *callee_flags)
{
    Frame *head = recorder->top;
    while ((head->flags & (FRAME_CHAINED | FRAME_LABEL)) == FRAME_CHAINED)
        head--;
    if (!(head->flags & (FRAME_LABEL | FRAME_INTERNAL)) && recorder_function(recorder, head) == callee) {
        *callee_flags &= ~FRAME_CHAINED;
        head--;
    }
    recorder_leave_to(recorder, head);
}

Frame *recorder_enter(Recorder *recorder, Edge *edge, const Frame *frame, bool is_call)
{
    Tree *tree = &recorder->tree;
    REQUIRE(recorder_is_charged(recorder));
    recorder_make_room(recorder);
    Context *entered = tree_child(tree, recorder->top->context, edge);
    Context *context = tree_follow(tree, entered);
    uint32_t flags = frame->flags;
    if (context != entered && edge->flags & EDGE_TAIL)
        end_tail_chain(recorder, edge->callee, &flags);

    /* Field by field, since a wider copy of what the caller has just written would stall the CPU. */
    Frame *top = add_frame(recorder);
    *top = (Frame){
        frame->outer_sp,    frame->return_address, context, frame->resume, flags, .entered = recorder->clock,
        .site = frame->site};
    if (LIKELY_FALSE(edge->callee->kind == FUNCTION_STUB)) {
        /* No call site was seen to lead here, so the stubs pay for themselves. */
        top->flags |= FRAME_STUB;
        top->stub_sp = top->outer_sp == SP_NEVER_LEFT ? 0 : top->outer_sp - recorder->return_slot;
        top->stub_edge = code_edge(&recorder->code, edge->callee, (ObjectOffset){0}, edge->callee, 0);
    } else if (LIKELY_FALSE(edge->callee->watched) && !edge->is_unwatched) {
        top->flags |= FRAME_WATCHED;
        top->watched = edge->callee;
        NOTIFY(recorder, enter, top, edge->callee, is_call);
    }
    entered->calls += is_call && recorder->thread->collecting;
    return top;
}

/* The context under `to` with the path that `context` has under `from`; NULL if it is not under `from`. */
static Context *graft(Tree *tree, Context *context, const Context *from, Context *to)
{
    if (context == from)
        return to;
    if (tree->details[tree_id(tree, context)].parent == tree_id(tree, from))
        return tree_follow(tree, tree_child(tree, to, tree_edge(tree, context)));

    ARRAY(Edge *) path = {0};
    for (; context > from; context = &tree->contexts[tree->details[tree_id(tree, context)].parent])
        array_push(&path, tree_edge(tree, context));
    while (context == from && path.count)
        to = tree_follow(tree, tree_child(tree, to, path.items[--path.count]));
    array_release(&path);
    return context == from ? to : NULL;
}

void recorder_regraft(Recorder *recorder, Frame *frame, Context *from, Context *to)
{
    Context *old_below = from, *new_below = to;
    while (frame++ < recorder->top) {
        Context *old = frame->context;
        Context *context = graft(&recorder->tree, old, old_below, new_below);
        if (!context) /* a loop led out of the subtree of the frame below */
            context = graft(&recorder->tree, old, from, to);
        old_below = old;
        frame->context = new_below = context ? context : old;
    }
}

static void catch_up_on_code_changes(Recorder *recorder)
{
    Stack *stack = recorder->stack;
    if (!stack || stack->code_changes_seen == recorder->code_changes)
        return;
    stack->code_changes_seen = recorder->code_changes;
    for (Frame *frame = recorder->top; frame > stack->frames && !(frame->flags & FRAME_OUTDATED); frame--)
        frame->flags |= FRAME_OUTDATED;
}

void recorder_note_code_change(Recorder *recorder)
{
    recorder->code_changes++;
    catch_up_on_code_changes(recorder);
}

static void set_stack(Recorder *recorder, Stack *stack)
{
    if (recorder->stack)
        recorder->stack->top = recorder->top;
    recorder->stack = recorder->thread->stack = stack;
    recorder->top = stack ? stack->top : NULL;
    recorder->last = stack ? &stack->frames[stack->capacity - 1] : NULL;
    catch_up_on_code_changes(recorder);
}

static void switch_stack(Recorder *recorder, Stack *stack)
{
    REQUIRE(recorder_is_charged(recorder));
    Stack *old = recorder->stack;
    if (stack->parked)
        parked_remove(&recorder->parked, stack);
    set_stack(recorder, stack);
    if (!old)
        return;
    for (Stack *dead; (dead = parked_overwritten_by(&recorder->parked, old, recorder->return_slot));) {
        recorder_end_stack(recorder, dead);
        old->reuses_memory = true;
    }
    old->parked_at = recorder->clock;
    parked_add(&recorder->parked, old);
}

Stack *recorder_start_stack(Recorder *recorder, StackKind kind, Function *root, Address base)
{
    Tree *tree = &recorder->tree;
    Stack *stack = host_allocate(sizeof *stack);
    *stack = (Stack){.frames = host_resize(NULL, FIRST_FRAMES * sizeof(Frame)),
                     .capacity = FIRST_FRAMES,
                     .kind = kind,
                     .serial = ++recorder->stacks_made,
                     .trunk = recorder->thread->trunk,
                     .base = base,
                     .next = recorder->all_stacks};
    if (stack->next)
        stack->next->previous = stack;
    recorder->all_stacks = stack;

    Context *context = &tree->contexts[stack->trunk->context];
    if (root)
        context = tree_child(tree, context, code_edge(&recorder->code, NULL, (ObjectOffset){0}, root, 0));
    stack->top = stack->frames;
    *stack->top = (Frame){.outer_sp = UINTPTR_MAX, .context = context, .entered = recorder->clock};

    if (kind == STACK_THREAD) {
        stack->home = recorder->thread;
        recorder->thread->own = stack;
    } else if (kind == STACK_HANDLER && recorder->stack) {
        stack->interrupted = recorder->stack;
        recorder->stack->handler = stack;
    }
    switch_stack(recorder, stack);
    NOTIFY(recorder, switched);
    context->calls += root && recorder->thread->collecting;
    return stack;
}

void recorder_resume_stack(Recorder *recorder, Stack *stack)
{
    Stack *innermost = stack;
    while (innermost->handler && (innermost->handler->parked || innermost->handler == recorder->stack))
        innermost = innermost->handler;
    while (innermost != stack) {
        Stack *outer = innermost->interrupted;
        recorder_end_stack(recorder, innermost);
        innermost = outer;
    }
    if (stack->handler) /* it runs on in another thread */
        stack->handler = stack->handler->interrupted = NULL;

    switch_stack(recorder, stack);
    if (stack->trunk != recorder->thread->trunk) {
        Context *from = &recorder->tree.contexts[stack->trunk->context];
        stack->trunk = recorder->thread->trunk;
        Context *old_root = stack->frames->context;
        stack->frames->context =
            graft(&recorder->tree, old_root, from, &recorder->tree.contexts[stack->trunk->context]);
        recorder_regraft(recorder, stack->frames, old_root, stack->frames->context);
    }
    NOTIFY(recorder, switched);
}

void recorder_end_stack(Recorder *recorder, Stack *stack)
{
    REQUIRE(recorder_is_charged(recorder));
    stack->is_ending = true;
    if (stack == recorder->stack) {
        recorder_leave_to(recorder, stack->frames);
        set_stack(recorder, NULL);
    }
    for (; stack->top > stack->frames; stack->top--)
        announce_leave(recorder, stack, stack->top);
    NOTIFY(recorder, end_stack, stack);

    if (stack->parked)
        parked_remove(&recorder->parked, stack);
    if (stack->home && stack->home->own == stack)
        stack->home->own = NULL;
    if (stack->interrupted)
        stack->interrupted->handler = NULL;
    if (stack->handler)
        stack->handler->interrupted = NULL;
    *(stack->previous ? &stack->previous->next : &recorder->all_stacks) = stack->next;
    if (stack->next)
        stack->next->previous = stack->previous;
    host_release(stack->frames);
    host_release(stack);
}

void recorder_switch_thread(Recorder *recorder, Thread *thread)
{
    REQUIRE(recorder_is_charged(recorder));
    recorder->thread = thread;
    set_stack(recorder, thread->stack);
    NOTIFY(recorder, switched);
}
