/* The general path for transfers: whatever the program does, the top frame ends up running the function that
 * control is in. The caller sets the recorder's clock before, and refreshes the recorder after. */
#ifndef TOOL_RECONCILE_H
#define TOOL_RECONCILE_H

#include "tool/follow/sites.h"
#include "tool/valgrind/core.h"

#include "model/stack.h"

/* `sp` is the stack pointer after the transfer. */
void reconcile_call(Link *link, Address sp);
void reconcile_jump(Link *link, Address sp);
void reconcile_return(Address target, Address sp);
/* Where the return that is being followed goes; 0 at any other time. */
Address reconcile_return_target(void);
void reconcile_leave_stub(Address target, Address sp);

enum {
    MOVE_LOADED = 1,  /* the new stack pointer came from memory */
    MOVE_IN_PLACE = 2 /* no return or indirect jump follows in the block */
};
void reconcile_move(Address old_sp, Address sp, Address fp, UWord how);

/* Control arrived by way of the core: a thread's start, a signal, or an edited context. */
void reconcile_arrival(Address address, Address sp);

/* Whether a parked coroutine's memory no longer holds its frames. */
bool reconcile_is_abandoned(const Stack *stack);

/* How often the stack had to be found again by unwinding. */
uint64_t reconcile_lost_count(void);

#endif
