#include "tool/follow/stack_walk.h"

#include "tool/code/objects.h"
#include "tool/follow/reconcile.h"
#include "tool/follow/threads.h"
#include "tool/follow/unwind.h"
#include "tool/run/instrumentation.h"
#include "tool/run/state.h"
#include "pub_tool_machine.h"
#include "pub_tool_seqmatch.h"
#include "pub_tool_threadstate.h"

StackWalk stack_walk_begin(const Stack *stack, Address address)
{
    return (StackWalk){.frame = recorder_top(&recorder, stack) + 1, .stack = stack, .address = address};
}

static void locate(StackWalk *walk)
{
    const Frame *inner = walk->inner;
    CtraceFrame *place = &walk->place;
    bool left = inner && inner->flags & FRAME_CHAINED;
    place->kind = !inner ? CTRACE_FRAME_RUNNING : left ? CTRACE_FRAME_TAIL_CALLER : CTRACE_FRAME_CALLING;
    place->address = !inner ? walk->address : left ? 0 : inner->return_address;
    walk->callee = place->kind == CTRACE_FRAME_CALLING ? inner : NULL;

    Address bias;
    if (!objects_bias(walk->function->object, place->address, &bias))
        return;
    place->entry = walk->function->offset.value + bias;
    if (left) {
        const Edge *edge =
            inner->flags & FRAME_STUB ? inner->stub_edge : tree_edge(&recorder.tree, inner->context);
        if (edge->caller == walk->function && edge->site.value)
            place->address = edge->site.value + bias;
    }
}

bool stack_walk_next(StackWalk *walk)
{
    while (walk->frame > walk->stack->frames) {
        const Frame *frame = --walk->frame;
        const Edge *edge = tree_edge(&recorder.tree, frame->context);
        if (frame->flags & FRAME_STUB)
            walk->inner = frame;
        if (!edge || frame->flags & (FRAME_STUB | FRAME_INTERNAL))
            continue;

        walk->function = edge->callee;
        walk->callee = NULL;
        Address highest = frame->outer_sp - 1, base = walk->stack->base;
        walk->place = (CtraceFrame){.stack = highest < base ? highest : base, .id = edge->callee->id};
        if (edge->callee->kind == FUNCTION_LABEL) {
            walk->place.kind = CTRACE_FRAME_LABEL;
        } else if (edge->callee->kind == FUNCTION_ROOT) {
            walk->place.kind = CTRACE_FRAME_ROOT;
        } else {
            locate(walk);
            walk->inner = frame;
        }
        return true;
    }
    return false;
}

static void find_all_stacks(void)
{
    for (ThreadId tid = 1; tid < VG_N_THREADS; tid++) {
        if (!threads_by_id(tid) || threads_by_id(tid)->stack)
            continue;
        threads_select(tid);
        if (!recorder.stack)
            unwind_rebuild(tid, VG_(get_IP)(tid), VG_(get_SP)(tid));
    }
}

/* The C library's code that the function of a makecontext returns to leaves for good. */
static bool is_over(const Stack *stack)
{
    const Function *first =
        stack->top > stack->frames ? recorder_function(&recorder, stack->frames + 1) : NULL;
    return reconcile_is_abandoned(stack) || (first && VG_(string_match)("__start*context", first->name));
}

static void visit_chain(LiveStack live, void (*visit)(const LiveStack *, void *), void *data)
{
    for (; live.stack; live.stack = live.stack->interrupted) {
        visit(&live, data);
        live.address = live.stack->interrupted_at;
        live.interrupted = true;
    }
}

void stack_walk_all(void (*visit)(const LiveStack *live, void *data), void *data)
{
    Thread *previous = threads_begin_change();
    find_all_stacks();
    for (ThreadId tid = 1; tid < VG_N_THREADS; tid++)
        if (threads_by_id(tid))
            visit_chain((LiveStack){threads_by_id(tid)->stack, VG_(get_IP)(tid), tid, false}, visit, data);

    Stack *oldest = recorder.all_stacks;
    while (oldest && oldest->next)
        oldest = oldest->next;
    for (Stack *stack = oldest; stack; stack = stack->previous)
        if (stack->parked && !stack->handler && !is_over(stack))
            visit_chain((LiveStack){.stack = stack}, visit, data);

    if (!instrumentation_is_on() && !threads_in_generated_code())
        threads_forget_stacks();
    threads_end_change(previous);
}
