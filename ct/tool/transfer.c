/* The hot path. A fast path changes nothing until it knows that it can finish. */
#include "tool/transfer.h"

#include "tool/reconcile.h"
#include "tool/shortcuts.h"

#define INLINE static inline __attribute__((always_inline))
#define OUTLINE static __attribute__((noinline))

INLINE void begin_general(const Guest *guest)
{
    recorder.clock = guest->live.clock;
}

INLINE void end_general(Guest *guest)
{
    recorder_refresh(&recorder);
    guest->live.base = state_base(recorder.plane);
}

INLINE void resume_at(Guest *guest, const void *code)
{
    guest->live.resume = code ? code : (const void *)VG_(disp_cp_xindir);
}

OUTLINE void call_generally(Guest *guest, Link *link)
{
    begin_general(guest);
    reconcile_call(link, guest->registers.ARCH_SP);
    end_general(guest);
}

OUTLINE void jump_generally(Guest *guest, Link *link)
{
    begin_general(guest);
    reconcile_jump(link, guest->registers.ARCH_SP);
    end_general(guest);
}

OUTLINE void return_generally(Guest *guest, Address target)
{
    begin_general(guest);
    resume_at(guest, reconcile_return(target, guest->registers.ARCH_SP));
    end_general(guest);
}

/* Charges the context, unless the general path has to look at it or wants every transfer. */
INLINE bool charge(const Guest *guest, Context *context)
{
    uint64_t self = context->self + (guest->live.clock - recorder.charged);
    if (LIKELY_FALSE(((self ^ context->self) | recorder.detour) >> WARM_SHIFT))
        return false;
    context->self = self;
    recorder.charged = guest->live.clock;
    return true;
}

/* Makes link->child the context that the link leads to from `parent`, if that exists and is plain. */
INLINE bool find_child(Link *link, Context *parent)
{
    if (LIKELY_TRUE(link->parent == parent))
        return true;
    Context *contexts = recorder.tree.contexts;
    uint32_t id = *tree_child_link(contexts, parent, link->fast_edge);
    if (LIKELY_FALSE(!id || contexts[id].plane == PLANE_LOOP))
        return false;
    link->parent = parent;
    link->child = &contexts[id];
    return true;
}

INLINE void enter(Guest *guest, Frame *frame, Context *context, Address outer_sp, Address return_address,
                  uintptr_t flags)
{
    context->calls++;
    frame->outer_sp = outer_sp;
    frame->return_address = return_address;
    frame->context = context;
    frame->flags = flags;
    frame->resume = NULL;
    frame->entered = recorder.charged;
    recorder.top = frame;
    guest->live.base = state_base(context->plane);
}

INLINE bool can_push(const Frame *top, Address outer_sp)
{
    return top != recorder.last && outer_sp + ARCH_RETURN_SLOT <= top->outer_sp;
}

INLINE void call(Guest *guest, Link *link)
{
    Frame *top = recorder.top;
    Address outer_sp = guest->registers.ARCH_SP + ARCH_RETURN_SLOT;
    if (LIKELY_TRUE(can_push(top, outer_sp) && find_child(link, top->context) && charge(guest, top->context)))
        enter(guest, top + 1, link->child, outer_sp, link->return_address, 0);
    else
        call_generally(guest, link);
}

INLINE void jump(Guest *guest, Link *link)
{
    Frame *top = recorder.top;
    if (LIKELY_TRUE(top != recorder.last && guest->registers.ARCH_SP + ARCH_RETURN_SLOT == top->outer_sp &&
                    top->flags <= FRAME_CHAINED && find_child(link, top->context) &&
                    charge(guest, top->context)))
        enter(guest, top + 1, link->child, top->outer_sp, top->return_address, FRAME_CHAINED);
    else
        jump_generally(guest, link);
}

INLINE Link *other_link(Site *site, Address target)
{
    if (site->last->target != target)
        site->last = sites_link(site, target);
    return site->last;
}

OUTLINE void call_other(Guest *guest, Site *site, Address target)
{
    call(guest, other_link(site, target));
}

OUTLINE void jump_other(Guest *guest, Site *site, Address target)
{
    jump(guest, other_link(site, target));
}

void transfer_call(Guest *guest, Link *link)
{
    call(guest, link);
}

void transfer_call_indirect(Guest *guest, Site *site, Address target)
{
    if (LIKELY_TRUE(site->first.target == target))
        call(guest, &site->first);
    else
        call_other(guest, site, target);
}

void transfer_jump(Guest *guest, Link *link)
{
    jump(guest, link);
}

void transfer_jump_indirect(Guest *guest, Site *site, Address target)
{
    if (LIKELY_TRUE(site->first.target == target))
        jump(guest, &site->first);
    else
        jump_other(guest, site, target);
}

INLINE void leave(Guest *guest, Address target, bool timed)
{
    Frame *top = recorder.top, *head = top;
    while (head->flags == FRAME_CHAINED)
        head--;
    if (LIKELY_TRUE(!head->flags && head->return_address == target &&
                    head->outer_sp == guest->registers.ARCH_SP &&
                    (!timed || guest->live.clock - head->entered < recorder.notable) &&
                    charge(guest, top->context))) {
        recorder.top = head - 1;
        resume_at(guest, head->resume);
        guest->live.base = state_base(head[-1].context->plane);
    } else {
        return_generally(guest, target);
    }
}

void transfer_return(Guest *guest, Address target)
{
    leave(guest, target, false);
}

void transfer_return_timed(Guest *guest, Address target)
{
    leave(guest, target, true);
}

void transfer_leave_stub(Guest *guest, Address target)
{
    begin_general(guest);
    reconcile_leave_stub(target, guest->registers.ARCH_SP);
    end_general(guest);
}

void transfer_move_stack(Guest *guest, Address old_sp, UWord how)
{
    begin_general(guest);
    reconcile_move(old_sp, guest->registers.ARCH_SP, guest->registers.ARCH_FP, how);
    end_general(guest);
}
