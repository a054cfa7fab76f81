/* Copies the end of a block: the transfer there, or the step to the next block. It decides as
 * vex/instrument.c does which transfers the recorder must follow. */
#ifndef DIRECT_ENDING_H
#define DIRECT_ENDING_H

#include "tool/direct/body.h"

/* Returns true after a call, when the code goes on at its resume point: the caller must add what comes at the
 * return address, where r10 is unset as for body_copy. */
bool ending_copy(Body *body);

#endif
