#include "tool/follow/reconcile.h"

#include "tool/code/objects.h"
#include "tool/follow/unwind.h"
#include "tool/run/options.h"
#include "tool/run/state.h"
#include "pub_tool_aspacemgr.h"
#include "pub_tool_threadstate.h"

#include "model/landing.h"

enum { FIRST_SWEEP = 1024 };

static uint64_t lost_count;
static Address return_target;

uint64_t reconcile_lost_count(void)
{
    return lost_count;
}

bool reconcile_is_abandoned(const Stack *stack)
{
    if (!stack->parked || stack->kind == STACK_THREAD || stack->handler)
        return false;
    if (!core_is_readable(stack->sp, 1))
        return true;
    /* A switch may have taken the innermost return address off the stack, and so may a tail call's chain. */
    for (const Frame *frame = stack->top; frame > stack->frames; frame--)
        if (frame->return_address && arch_frame_is_intact(frame->outer_sp, frame->return_address))
            return false;
    return true;
}

/* No one says when a coroutine is done. Each time that their number has doubled, those whose memory no longer
 * holds their frames are dropped. One that was dropped wrongly is found again by unwinding. */
static void sweep_stacks(void)
{
    static size_t next_sweep = FIRST_SWEEP;
    if (recorder.parked.count < next_sweep)
        return;
    for (Stack *stack = recorder.all_stacks, *next; stack; stack = next) {
        next = stack->next;
        if (reconcile_is_abandoned(stack))
            recorder_end_stack(&recorder, stack);
    }
    next_sweep = 2 * recorder.parked.count + FIRST_SWEEP;
}

static void start_coroutine(Address sp)
{
    sweep_stacks();
    landing_start_coroutine(&recorder, sp);
}

/* Enters the first function of a stack. Its frame has no return address, so that a return from it takes the
 * general path: there is no caller's frame to go back to. */
static void enter_first_frame(Function *function, Address sp, bool at_entry)
{
    Function *root = recorder_function(&recorder, recorder.top);
    Frame frame = {.outer_sp = at_entry && root ? sp + ARCH_RETURN_SLOT : SP_NEVER_LEFT};
    recorder_enter(&recorder, code_edge(&recorder.code, root, (ObjectOffset){0}, function, 0), &frame,
                   at_entry);
}

/* Enters the link's callee in `frame`. A stub only holds the frame for the function behind it. */
static void enter_link(Link *link, Frame *frame, Address sp)
{
    if (link->edge->callee->kind == FUNCTION_STUB) {
        frame->context = recorder.top->context;
        frame->flags |= FRAME_STUB;
        frame->stub_sp = sp;
        frame->stub_edge = link->edge;
        frame->site = link->site;
        recorder_push(&recorder, frame);
    } else if (link->internal) {
        /* A call within a function may really be a jump that never returns. Where calls do not move the stack
         * pointer, nothing would end its frame, and a loop would pile them up. So when the same call comes
         * again at the same stack pointer, the earlier frame ends. */
        const Frame *open = recorder.top;
        for (; open->flags & FRAME_INTERNAL && open->outer_sp == frame->outer_sp; open--)
            if (open->return_address == frame->return_address)
                recorder_leave_to(&recorder, open - 1);
        frame->context = recorder.top->context;
        frame->flags |= FRAME_INTERNAL;
        recorder_push(&recorder, frame);
    } else {
        recorder_enter(&recorder, link->edge, frame, true);
        if (LIKELY_FALSE(link->edge->is_unwatched))
            sites_choose_path(link);
    }
}

static void recover(const Landing *landing, bool on_new_stack)
{
    lost_count++;
    if (!on_new_stack)
        recorder_end_stack(&recorder, recorder.stack);
    sweep_stacks();
    unwind_rebuild(VG_(get_running_tid)(), landing->address, landing->sp);
}

/* `link` is the jump that led here, if it was one. */
static void land(const Landing *landing, Link *link)
{
    Address call, callee;
    switch (landing_follow(&recorder, landing)) {
    case LANDING_RESUMED:
        return;
    case LANDING_TAIL_CALL: {
        Function *caller = recorder_function(&recorder, recorder.top);
        Frame frame = landing_chained_frame(&recorder);
        if (link && link->edge->caller == caller) {
            enter_link(link, &frame, landing->sp);
        } else {
            Edge *edge = code_edge(&recorder.code, caller, (ObjectOffset){0}, landing->function, EDGE_TAIL);
            recorder_enter(&recorder, edge, &frame, landing->at_entry);
        }
        return;
    }
    case LANDING_FELL_OFF:
        if (recorder.stack->partial)
            recover(landing, false);
        else
            landing_adopt(&recorder, landing->function);
        return;
    case LANDING_BAD_RETURN:
        recover(landing, false);
        return;
    case LANDING_OTHER_STACK:
        /* No coroutine starts just after a call instruction. So this stack has run before: either while
         * instrumentation was off, or at another address, from which it was copied. */
        if (!landing->at_entry && arch_call_before(landing->address, &call, &callee) != NO_CALL) {
            recover(landing, true);
        } else {
            start_coroutine(landing->sp);
            /* Landing in mid-function, it may be an old coroutine whose outer frames are unknown. If so, it
             * will return from this frame, and `partial` then has the stack unwound. */
            recorder.stack->partial = !landing->at_entry;
            enter_first_frame(landing->function, landing->sp, landing->at_entry);
        }
        return;
    }
}

/* Code that has never run, and that no file describes, would be taken for the entry of a new function. If
 * control gets there by going back to a waiting frame, it is made part of that frame's function first. */
static void claim_landing_place(Address address, Address sp)
{
    if (code_map_is_known(address))
        return;
    Function *resumed = landing_resumed_function(&recorder, sp, objects_mapping(address)->object->generated);
    if (resumed)
        code_map_find(address, &(Extent){.function = resumed});
}

static void land_at(Address address, Address sp, bool by_return)
{
    claim_landing_place(address, sp);
    Extent extent = code_map_find(address, NULL);
    land(&(Landing){extent.function, address, sp, extent_is_entry(&extent, address), by_return}, NULL);
}

/* The caller's stack pointer is not in the top frame. Returns false if the call starts a new stack. */
static bool find_caller(const Site *site, Address outer_sp)
{
    Landing landing = {.function = site->extent.function, .address = site->address, .sp = outer_sp};
    LandingResult result = landing_follow(&recorder, &landing);
    if (result != LANDING_OTHER_STACK)
        landing_adopt(&recorder, landing.function);
    return result != LANDING_OTHER_STACK;
}

void reconcile_call(Link *link, Address sp)
{
    recorder_charge(&recorder);
    if (!link->edge)
        sites_resolve(link, false);
    Address outer_sp = sp + ARCH_RETURN_SLOT;
    if (LIKELY_FALSE(recorder.stack->moved || outer_sp + ARCH_RETURN_SLOT > recorder.top->outer_sp) &&
        !find_caller(link->site, outer_sp)) {
        start_coroutine(sp);
        if (link->edge->callee->kind != FUNCTION_STUB) {
            enter_first_frame(link->edge->callee, sp, true);
            return;
        }
        landing_adopt(&recorder, link->edge->caller);
    }
    enter_link(
        link, &(Frame){outer_sp, link->return_address, .flags = link->site->careful ? FRAME_CAREFUL : 0}, sp);
    if (LIKELY_FALSE(options.verify_stack))
        unwind_verify(VG_(get_running_tid)());
}

/* A call on its way through the PLT has reached `target`. The frame of the stub or the resolver gives way to
 * one for that function, as if the original call site had called it.  */
static void pass_on(Address target, Address sp)
{
    Frame *top = recorder.top;
    Site *site = top->site ? top->site : sites_stand_in(tree_edge(&recorder.tree, top->context));
    Link *link = sites_link(site, target);
    if (!link->edge)
        sites_resolve(link, false);
    link->edge->through_stub = link->edge->site.value;
    bool in_stub = top->flags & FRAME_STUB;
    if (in_stub && top->site)
        top->stub_edge = link->edge;
    if (in_stub && link->edge->callee->kind == FUNCTION_STUB)
        return;
    recorder_charge(&recorder);

    /* If the stubs have pushed something, it is arguments for the lazy resolver, which is the target. */
    Frame frame = {top->outer_sp, top->return_address,
                   .flags = top->flags & (FRAME_CHAINED | FRAME_RETURN_FLAGS)};
    if (in_stub && sp < top->stub_sp) {
        frame.flags |= FRAME_RESOLVER;
        frame.site = site;
    }
    frame.resume = top->resume;
    recorder_leave_to(&recorder, top - 1);
    enter_link(link, &frame, sp);
}

void reconcile_leave_stub(Address target, Address sp)
{
    if (recorder.top->flags & FRAME_STUB) {
        pass_on(target, sp);
    } else { /* the way into the stub was not seen */
        recorder_charge(&recorder);
        land_at(target, sp, false);
    }
}

void reconcile_jump(Link *link, Address sp)
{
    const Frame *top = recorder.top;
    bool frame_is_gone = sp + ARCH_RETURN_SLOT == top->outer_sp, moved = recorder.stack->moved;
    if (!link->edge) {
        claim_landing_place(link->target, sp);
        sites_resolve(link, !frame_is_gone && !moved);
    }
    Function *callee = link->edge->callee;
    if (callee == link->edge->caller && !link->at_entry && !moved)
        return;
    if (top->flags & FRAME_RESOLVER && callee != link->edge->caller && !moved) {
        pass_on(link->target, sp);
        return;
    }
    recorder_charge(&recorder);
    if (frame_is_gone && link->at_entry && !moved) {
        Frame frame = landing_chained_frame(&recorder);
        enter_link(link, &frame, sp);
    } else {
        land(&(Landing){callee, link->target, sp, link->at_entry, false}, link);
    }
}

/* Whether the frame's return address is known to be in the function of the frame below. */
static bool returns_to_caller(const Frame *frame)
{
    if (LIKELY_TRUE(!(frame->flags & FRAME_RETURN_FLAGS)))
        return true;
    return !(frame->flags & FRAME_CAREFUL) && code_map_is_known(frame->return_address) &&
           code_map_find(frame->return_address, NULL).function == recorder_function(&recorder, frame - 1);
}

/* Whether `sp` is where the frame's return leaves the stack pointer. A return can also drop arguments. */
static bool ends_at(const Frame *frame, Address sp)
{
    return frame->outer_sp == sp ||
           (!recorder.stack->moved && frame->outer_sp < sp && frame - 1 > recorder.stack->frames &&
            sp + ARCH_RETURN_SLOT <= frame[-1].outer_sp);
}

static void follow_return(Address target, Address sp)
{
    recorder_charge(&recorder);
    const Frame *head = recorder.top;
    while (head->flags & FRAME_CHAINED)
        head--;
    if (LIKELY_TRUE(head->return_address == target && target && ends_at(head, sp) &&
                    returns_to_caller(head))) {
        recorder.stack->moved = false;
        recorder_leave_to(&recorder, head - 1);
    } else if (recorder.top->flags & FRAME_RESOLVER) { /* on x86 it jumps by a return */
        pass_on(target, sp);
    } else {
        land_at(target, sp, true);
    }
}

void reconcile_return(Address target, Address sp)
{
    return_target = target;
    follow_return(target, sp);
    return_target = 0;
}

Address reconcile_return_target(void)
{
    return return_target;
}

void reconcile_move(Address old_sp, Address sp, Address fp, UWord how)
{
    /* A function that calls alloca keeps a frame pointer, and stays within one mapping. */
    bool may_be_alloca = sp < old_sp && !(how & MOVE_LOADED) && old_sp <= fp && fp < recorder.top->outer_sp;
    if (may_be_alloca) {
        const NSegment *segment = VG_(am_find_nsegment)(sp);
        may_be_alloca = segment && (segment->end >= old_sp || segment->kind == SkResvn);
    }
    landing_note_move(&recorder, old_sp, sp, may_be_alloca);
    if (recorder.stack->moved && how & MOVE_IN_PLACE) {
        recorder_charge(&recorder);
        landing_resume_in_place(&recorder, recorder_function(&recorder, recorder.top), sp);
    }
}

void reconcile_arrival(Address address, Address sp)
{
    if (recorder.top == recorder.stack->frames) {
        Extent extent = code_map_find(address, NULL);
        if (recorder.stack->kind == STACK_HANDLER)
            recorder.stack->base = sp + ARCH_RETURN_SLOT;
        enter_first_frame(extent.function, sp,
                          extent_is_entry(&extent, address) || extent.function->kind == FUNCTION_STUB);
    } else {
        land_at(address, sp, false);
    }
}
