/* Copies the end of a block: the transfer there, or the step to the next block. It decides as
 * vex/instrument.c does which transfers the recorder must follow. */
#ifndef TOOL_ENDING_H
#define TOOL_ENDING_H

#include "tool/direct/body.h"

/* Exit.detail of EXIT_MOVE has the MOVE_ bits of reconcile.h. Exit.address is what the transfer that follows
 * will add to the stack pointer. */

/* Returns true after a call, when the code goes on at its resume point: the caller must add what comes at the
 * return address, where r10 is unset as for body_copy. */
bool ending_copy(Body *body);

#endif
