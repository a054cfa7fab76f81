/* The hot path. A fast path changes nothing until it knows that it can finish. */
#include "tool/follow/transfer.h"

#include "tool/follow/reconcile.h"

#define INLINE static inline __attribute__((always_inline))
#define OUTLINE static __attribute__((noinline))

const Guest *transfer_guest;

INLINE void begin_general(const Guest *guest)
{
    transfer_guest = guest;
    recorder.clock = guest->live.clock;
}

INLINE void end_general(Guest *guest)
{
    transfer_guest = NULL;
    recorder_refresh(&recorder);
    guest->live.base = state_base(recorder.plane);
}

/* Charges the context, unless the general path has to look at it or wants every transfer. */
INLINE bool charge(Context *context, uint64_t clock)
{
    uint64_t before = context->self, self = before + (clock - recorder.charged);
    if (LIKELY_FALSE(((self ^ before) | recorder.general_mask) >> WARM_SHIFT))
        return false;
    context->self = self;
    recorder.charged = clock;
    return true;
}

/* Makes link->child the context that the link leads to from `parent`, if that exists and is plain. */
INLINE bool find_child(Link *link, Context *parent)
{
    if (LIKELY_TRUE(link->parent == parent))
        return true;
    Context *contexts = recorder.tree.contexts;
    uint32_t id = *tree_child_place(contexts, parent, link->fast_edge);
    if (LIKELY_FALSE(!id || contexts[id].plane == PLANE_LOOP))
        return false;
    link->parent = parent;
    link->child = &contexts[id];
    return true;
}

/* Each of the `try` functions says whether it did the transfer. While collection is off they only keep the
 * frames. */

INLINE bool try_enter(Guest *guest, Link *link, Address outer_sp, Address return_address, uint32_t flags,
                      bool collecting)
{
    Frame *top = recorder.top;
    if (LIKELY_FALSE(top == recorder.last || !find_child(link, top->context)))
        return false;
    Context *child = link->child;
    uint64_t clock = guest->live.clock;
    if (LIKELY_FALSE(collecting && !charge(link->parent, clock)))
        return false;
    recorder.top = ++top;
    top->outer_sp = outer_sp;
    top->return_address = return_address;
    top->context = child;
    top->flags = flags;
    top->resume = 0;
    top->entered = clock;
    if (collecting) {
        child->calls++;
        guest->live.base = state_base(child->plane);
    }
    return true;
}

INLINE bool try_call(Guest *guest, Link *link, bool collecting)
{
    Address outer_sp = guest->registers.ARCH_SP + ARCH_RETURN_SLOT;
    return LIKELY_TRUE(outer_sp + ARCH_RETURN_SLOT <= recorder.top->outer_sp) &&
           try_enter(guest, link, outer_sp, link->return_address, 0, collecting);
}

INLINE bool try_jump(Guest *guest, Link *link, bool collecting)
{
    const Frame *top = recorder.top;
    return LIKELY_TRUE(guest->registers.ARCH_SP + ARCH_RETURN_SLOT == top->outer_sp &&
                       top->flags <= FRAME_PLAIN_FLAGS) &&
           try_enter(guest, link, top->outer_sp, top->return_address, FRAME_CHAINED, collecting);
}

/* With `timed`, a call that lasted long enough to be noted is left to the general path. */
INLINE bool try_return(Guest *guest, Address target, bool collecting, bool timed)
{
    Frame *top = recorder.top, *head = top;
    uint64_t clock = guest->live.clock;
    if (LIKELY_FALSE(top->flags)) {
        while (head->flags == FRAME_CHAINED)
            head--;
        if (head->flags)
            return false;
    }
    if (LIKELY_FALSE(head->return_address != target || head->outer_sp != guest->registers.ARCH_SP ||
                     (timed && clock - head->entered >= recorder.long_call) ||
                     (collecting && !charge(top->context, clock))))
        return false;
    recorder.top = head - 1;
    if (collecting)
        guest->live.base = state_base(head[-1].context->plane);
    return true;
}

OUTLINE void call_otherwise(Guest *guest, Link *link)
{
    if (recorder.frames_only && try_call(guest, link, false))
        return;
    begin_general(guest);
    reconcile_call(link, guest->registers.ARCH_SP);
    end_general(guest);
}

OUTLINE void jump_otherwise(Guest *guest, Link *link)
{
    if (recorder.frames_only && try_jump(guest, link, false))
        return;
    begin_general(guest);
    reconcile_jump(link, guest->registers.ARCH_SP);
    end_general(guest);
}

OUTLINE void return_otherwise(Guest *guest, Address target)
{
    if (recorder.frames_only && try_return(guest, target, false, true))
        return;
    begin_general(guest);
    reconcile_return(target, guest->registers.ARCH_SP);
    end_general(guest);
}

INLINE void call(Guest *guest, Link *link)
{
    if (!try_call(guest, link, true))
        call_otherwise(guest, link);
}

INLINE void jump(Guest *guest, Link *link)
{
    if (!try_jump(guest, link, true))
        jump_otherwise(guest, link);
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

void transfer_return(Guest *guest, Address target)
{
    if (!try_return(guest, target, true, false))
        return_otherwise(guest, target);
}

void transfer_return_timed(Guest *guest, Address target)
{
    if (!try_return(guest, target, true, true))
        return_otherwise(guest, target);
}

void transfer_long_loop(Guest *guest)
{
    begin_general(guest);
    recorder_charge(&recorder);
    end_general(guest);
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
