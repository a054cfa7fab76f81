/* System calls that block in the kernel although their thread has the turn.
 *
 * A call that the tool cannot wait for in the kernel's place, such as flock or the opening of a FIFO, is made
 * with the turn held, so that how long it takes changes nothing. But it may be waiting for another thread, or
 * for a timer. So a sleeping thread that finds it blocked for long takes the turn over, and the caller is
 * *away* until the call returns. If the caller is the only thread, a real timer stands in for the program's.
 * Either way the order now depends on real time, which is noted. */
#ifndef REPEAT_BLOCKING_H
#define REPEAT_BLOCKING_H

#include "tool/repeat/runners.h"

typedef struct {
    UInt number;
    const char *name; /* NULL unless the call is known to block at times */
    UWord subject;    /* tells it from others of its number: a descriptor, say */
} KernelCall;

/* The thread that has the turn is about to make this call. Returns whether it should go away at once,
 * because the same call has blocked before. */
bool blocking_begin(const Runner *caller, KernelCall call);
/* The call has returned or been interrupted. */
void blocking_end(const Runner *caller);

/* For a thread that wakes from a nap: whether it should take the turn from the holder. Other threads may run
 * before the answer comes, if that is no. */
bool blocking_holds_up_others(const Runner *self, const Runner *holder);

#endif
