#include "model/landing.h"

enum {
    SLACK = 256,    /* what a switch may push or pop between the places where the stack pointer is seen */
    ARGUMENTS = 64, /* what a caller has usually pushed, at most, for a call that never returned */
    SMALLEST_STACK = 256, /* no coroutine fits in less */
    FRAMES_COMPARED = 16,
    STACKS_TRIED = 8, /* parked stacks below a stack pointer; more than one only where stacks nest */
};

static bool is_live(const Recorder *recorder, const Frame *frame, Address sp)
{
    return frame->outer_sp >= sp + recorder->return_slot;
}

static bool holds(const Stack *stack, Address sp)
{
    return sp + SLACK >= stack->sp && sp <= stack->base + SLACK;
}

static Frame *innermost_live(const Recorder *recorder, const Stack *stack, Address sp)
{
    return stack_frame_above(stack, recorder_top(recorder, stack), sp + recorder->return_slot);
}

/* The frame that the return of the call made with `landing`'s stack pointer and address goes back to. */
static Frame *returned_to(const Recorder *recorder, const Stack *stack, const Landing *landing)
{
    Frame *frame = innermost_live(recorder, stack, landing->sp - recorder->return_slot);
    for (; frame->outer_sp == landing->sp; frame--)
        if (frame->return_address == landing->address && !(frame->flags & FRAME_CHAINED))
            return frame - 1;
    return NULL;
}

/* `frame`, or one that it is chained to, if that runs the function. */
static Frame *in_chain(const Recorder *recorder, const Stack *stack, Frame *frame, const Function *function)
{
    for (; frame > stack->frames; frame--) {
        if (recorder_function(recorder, frame) == function)
            return frame;
        if (!(frame->flags & FRAME_CHAINED))
            break;
    }
    return NULL;
}

/* Where a call does not move the stack pointer, a frame whose outer_sp has been reached may have ended or may
 * just have no space of its own. This is the innermost one that has certainly not ended. */
static Frame *innermost_certain(const Recorder *recorder, const Stack *stack, Address sp)
{
    return innermost_live(recorder, stack, sp + !recorder->return_slot);
}

/* The frame of `stack` in which control goes on, or NULL. */
static Frame *resumed_frame(const Recorder *recorder, const Stack *stack, const Landing *landing)
{
    Frame *frame = returned_to(recorder, stack, landing);
    if (frame || landing->at_entry)
        return frame;
    Frame *innermost = innermost_certain(recorder, stack, landing->sp);
    frame = in_chain(recorder, stack, innermost, landing->function);
    if (!frame)
        frame = in_chain(recorder, stack, innermost_live(recorder, stack, landing->sp), landing->function);
    /* setjmp saves a stack pointer that has its arguments pushed, so the frames of later calls can seem live.
     */
    while (!frame && (stack->moved || stack->parked) && innermost->outer_sp <= landing->sp + ARGUMENTS)
        frame = in_chain(recorder, stack, --innermost, landing->function);
    return frame;
}

/* Whether a frame of `stack` made a call, which is still open, from at most `distance` below `sp`. */
static bool called_from(const Recorder *recorder, const Stack *stack, Address sp, Address distance)
{
    const Frame *callee = innermost_certain(recorder, stack, sp) + 1;
    return callee <= recorder_top(recorder, stack) && sp - callee->outer_sp <= distance;
}

static bool is_generated(const Function *function)
{
    return function && function->kind == FUNCTION_GENERATED;
}

/* A stack pointer inside an outer frame means one of two things: `stack` has been unwound to that frame, or a
 * coroutine starts in one of the frame's local arrays. It is unwinding if such a coroutine would have no room
 * above the frame's callee. It is also unwinding if both the frame and the landing place are generated code,
 * since a JIT compiler may push any number of arguments, and keeps no stacks in its frames. */
static bool is_unwound_to(const Recorder *recorder, const Stack *stack, Address sp, bool lands_in_generated)
{
    if (!holds(stack, sp))
        return false;
    bool both_generated = lands_in_generated &&
                          is_generated(recorder_function(recorder, innermost_certain(recorder, stack, sp)));
    return called_from(recorder, stack, sp, both_generated ? UINTPTR_MAX : SMALLEST_STACK);
}

/* Runs on `stack`, with `frame` on top. Returns false if that is the root. */
static bool go_back_to(Recorder *recorder, Stack *stack, const Frame *frame)
{
    if (stack != recorder->stack)
        recorder_resume_stack(recorder, stack);
    stack->moved = false;
    recorder_leave_to(recorder, frame);
    stack->has_returned = frame == stack->frames;
    return !stack->has_returned;
}

static LandingResult resume(Recorder *recorder, Stack *stack, const Frame *frame, const Landing *landing)
{
    if (!go_back_to(recorder, stack, frame))
        return LANDING_FELL_OFF;
    /* A call that ends its function returns into the next one. */
    if (recorder_function(recorder, frame) != landing->function)
        landing_adopt(recorder, landing->function);
    return LANDING_RESUMED;
}

/* Whether the memory of a parked stack now holds other frames than `frame` and its nearest callers. */
static bool was_replaced(const Recorder *recorder, const Stack *stack, const Frame *frame)
{
    if (!(stack->reuses_memory || stack->partial) || !recorder->frame_is_intact)
        return false;
    for (int checked = 0; checked < FRAMES_COMPARED && frame > stack->frames; checked++, frame--)
        if (frame->return_address && !recorder->frame_is_intact(frame->outer_sp, frame->return_address))
            return true;
    return false;
}

static Frame *resumed_in_parked(const Recorder *recorder, const Stack *stack, const Landing *landing)
{
    if (!stack || !stack->parked || !holds(stack, landing->sp))
        return NULL;
    Frame *frame = resumed_frame(recorder, stack, landing);
    return frame && !was_replaced(recorder, stack, frame) ? frame : NULL;
}

/* Tries the stacks that stopped nearest below, which is where a stack pointer is if nothing was pushed. */
static Frame *find_parked(const Recorder *recorder, const Landing *landing, Stack **found)
{
    Frame *frame = NULL;
    Address below = landing->sp;
    int tries = landing->at_entry ? 1 : STACKS_TRIED; /* an entry is hardly ever where a stack stopped */
    for (int tried = 0; tried < tries && (*found = parked_at_or_below(&recorder->parked, below)); tried++) {
        if ((frame = resumed_in_parked(recorder, *found, landing)))
            return frame;
        below = (*found)->sp - 1;
    }
    Stack *others[] = {parked_above(&recorder->parked, landing->sp), recorder->stack->interrupted,
                       recorder->thread->own};
    for (size_t i = 0; i < sizeof others / sizeof(Stack *) && !frame; i++)
        frame = resumed_in_parked(recorder, *found = others[i], landing);
    return frame;
}

/* The function whose frame has `sp` inside it. At a frame's very start, control would be making a tail call.
 * Generated code often jumps to a compiled helper in mid-frame, which adds a chained frame. With `generated`,
 * those are passed over. */
static Function *function_around(const Recorder *recorder, const Stack *stack, Address sp, bool generated)
{
    const Frame *frame = innermost_certain(recorder, stack, sp);
    if (sp + recorder->return_slot >= (frame->outer_sp < stack->base ? frame->outer_sp : stack->base))
        return NULL;
    while (generated && frame->flags & FRAME_CHAINED && !is_generated(recorder_function(recorder, frame)))
        frame--;
    return recorder_function(recorder, frame);
}

/* A JIT compiler moves a running function to other code, faster or slower, by changing the address that its
 * callee returns to. The frames above are untouched, so the new code counts as a tail call of the old:
 *
 *     main > loop (interpreted) > compile     becomes     main > loop (interpreted) > loop (optimised)
 */
static bool replaces_code(const Recorder *recorder, const Landing *landing)
{
    return is_generated(landing->function) ||
           is_generated(function_around(recorder, recorder->stack, landing->sp, true));
}

/* Control stays on the running stack, in a function that none of its frames runs. */
static LandingResult go_on(Recorder *recorder, const Landing *landing)
{
    Stack *stack = recorder->stack;
    Frame *before = recorder->top;
    Frame *frame = (landing->by_return ? innermost_certain : innermost_live)(recorder, stack, landing->sp);
    if (!go_back_to(recorder, stack, frame))
        return LANDING_FELL_OFF;
    /* Where the outermost frame that unwinding found ends is not known, so any return may be its own. */
    bool may_have_left = (recorder->top != before && !replaces_code(recorder, landing)) ||
                         (stack->partial && before->outer_sp == SP_NEVER_LEFT);
    return landing->by_return && !landing->at_entry && may_have_left ? LANDING_BAD_RETURN : LANDING_TAIL_CALL;
}

LandingResult landing_follow(Recorder *recorder, const Landing *landing)
{
    Stack *running = recorder->stack, *other;
    if (!running->moved) {
        /* The stack pointer was never seen to leave, so the top frame is the best guess at where it last was.
         */
        Address outer_sp = recorder->top->outer_sp;
        running->sp = (outer_sp < running->base ? outer_sp : running->base) - recorder->return_slot;
        running->moved = landing->sp > running->base + SLACK;
    }
    bool on_running = !running->moved || holds(running, landing->sp);
    Frame *frame = on_running ? resumed_frame(recorder, running, landing) : NULL;
    if (frame && (!running->moved || called_from(recorder, running, landing->sp, ARGUMENTS)))
        return resume(recorder, running, frame, landing);

    /* A parked stack can lie inside a frame of the running one, and is then the closer match. */
    Frame *parked = running->moved || landing->by_return ? find_parked(recorder, landing, &other) : NULL;
    if (parked)
        return resume(recorder, other, parked, landing);
    if (frame)
        return resume(recorder, running, frame, landing);
    if (!running->moved)
        return go_on(recorder, landing);

    /* An exception handler that is not known as part of its frame's function: it has no symbol to say so, or
     * is a function of its own. An entry at the very base of a stack is a new coroutine in the same memory.
     */
    for (other = running; other; other = other->interrupted) {
        bool starts_anew = landing->at_entry && landing->sp + recorder->return_slot >= other->base;
        if (!starts_anew && is_unwound_to(recorder, other, landing->sp, is_generated(landing->function)))
            return go_back_to(recorder, other, innermost_certain(recorder, other, landing->sp))
                       ? LANDING_TAIL_CALL
                       : LANDING_FELL_OFF;
    }
    return LANDING_OTHER_STACK;
}

Function *landing_resumed_function(const Recorder *recorder, Address sp, bool lands_in_generated)
{
    const Stack *running = recorder->stack;
    /* A generated coroutine may go on at a place that it has never reached before. */
    const Stack *parked =
        running->moved && lands_in_generated ? parked_at_or_below(&recorder->parked, sp) : NULL;
    if (parked && (sp <= parked->sp + SLACK || is_unwound_to(recorder, parked, sp, false))) {
        Function *function = function_around(recorder, parked, sp, true);
        if (is_generated(function))
            return function;
    }
    /* Where a call pushes nothing, a tail call looks just like unwinding by one frame. */
    if (!running->moved && is_live(recorder, recorder->top, sp))
        return NULL;
    for (const Stack *stack = running; stack; stack = running->moved ? stack->interrupted : NULL)
        if (is_unwound_to(recorder, stack, sp, lands_in_generated))
            return function_around(recorder, stack, sp, lands_in_generated);
    return NULL;
}

void landing_note_move(Recorder *recorder, Address from, Address to, bool may_be_alloca)
{
    Stack *stack = recorder->stack;
    if (stack->moved) {
        from = stack->sp;
        may_be_alloca = false;
    }
    Address outer_sp = recorder->top->outer_sp;
    bool within_frame = to <= (outer_sp < stack->base ? outer_sp : stack->base);
    stack->moved = !within_frame || (to < from && !may_be_alloca);
    stack->sp = from;
}

bool landing_resume_in_place(Recorder *recorder, Function *function, Address sp)
{
    Stack *stack = parked_at_or_below(&recorder->parked, sp + SLACK);
    if (!stack || stack->sp + SLACK < sp || !is_live(recorder, stack->top, sp) ||
        recorder_function(recorder, stack->top) != function || was_replaced(recorder, stack, stack->top - 1))
        return false;
    recorder_resume_stack(recorder, stack);
    stack->moved = false;
    return true;
}

Stack *landing_start_coroutine(Recorder *recorder, Address sp)
{
    return recorder_start_stack(recorder, STACK_COROUTINE, recorder->coroutine_root,
                                sp + recorder->return_slot);
}

Frame landing_chained_frame(const Recorder *recorder)
{
    const Frame *top = recorder->top;
    return (Frame){.outer_sp = top->outer_sp,
                   .return_address = top->return_address,
                   .flags = FRAME_CHAINED | (top->flags & FRAME_RETURN_FLAGS)};
}

void landing_adopt(Recorder *recorder, Function *function)
{
    if (recorder->top->flags & FRAME_STUB)
        recorder_leave_to(recorder, recorder->top - 1);
    Function *caller = recorder_function(recorder, recorder->top);
    if (caller == function)
        return;
    bool at_root = recorder->top == recorder->stack->frames;
    Edge *edge = code_edge(&recorder->code, caller, (ObjectOffset){0}, function, at_root ? 0 : EDGE_TAIL);
    Frame frame = at_root ? (Frame){.outer_sp = SP_NEVER_LEFT} : landing_chained_frame(recorder);
    recorder_enter(recorder, edge, &frame, false);
}
