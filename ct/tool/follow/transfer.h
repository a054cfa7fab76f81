/* The helpers that generated code calls where control changes function. Each does the common case in a few
 * instructions, and hands everything else to reconcile.h. */
#ifndef TOOL_TRANSFER_H
#define TOOL_TRANSFER_H

#include "tool/follow/sites.h"
#include "tool/run/state.h"

void transfer_call(Guest *guest, Link *link);
void transfer_call_indirect(Guest *guest, Site *site, Address target);
void transfer_return(Guest *guest, Address target);
/* The same, but a call that lasted Recorder.long_call instructions ends on the general path. */
void transfer_return_timed(Guest *guest, Address target);
void transfer_jump(Guest *guest, Link *link);
void transfer_jump_indirect(Guest *guest, Site *site, Address target);

/* A context is given a plane of its own when it is charged. One that runs a long loop may not be charged for
 * a long time, so a jump backwards or an indirect jump calls this if this many instructions have gone
 * uncharged. Both engines do so at the same instruction, and therefore give out the same planes. */
enum { TRANSFER_LONG_LOOP = 1 << 18 };
void transfer_long_loop(Guest *guest);

/* Any transfer out of a PLT stub that was not made part of the calling block. */
void transfer_leave_stub(Guest *guest, Address target);

/* The block gave the stack pointer a value that was not computed from `old_sp`. `how` has MOVE_ bits. */
void transfer_move_stack(Guest *guest, Address old_sp, UWord how);

/* The running thread's registers while one of these is on the general path, and otherwise NULL. */
extern const Guest *transfer_guest;

#endif
